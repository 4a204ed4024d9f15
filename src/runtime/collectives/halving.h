// An allreduce by recursive halving and doubling (Rabenseifner's algorithm), for much data and a predefined operation.
// In each round of a butterfly, partners divide the elements that they are reducing, and at the end they put the pieces
// together again. So a rank moves its data twice, however many ranks there are.
#pragma once

#include "runtime/collectives/schedule.h"

namespace strictmpi {

// Below this size, the additional rounds cost more than they save.
inline constexpr Count kSmallestHalvedBytes = 64 << 10;

void plan_allreduce_by_halving(Schedule& schedule, const Buffer& own, const Buffer& output);

}  // namespace strictmpi
