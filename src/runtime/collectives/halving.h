#pragma once

#include "runtime/collectives/schedule.h"

namespace strictmpi {

// Below this, the further rounds cost more than they save.
inline constexpr Count kSmallestHalvedBytes = 64 << 10;

// An allreduce for much data and a predefined operation. In each round of a butterfly, partners divide what they are
// working on, and at the end they put the pieces together again. So a rank moves its data twice, however many there
// are.
void plan_allreduce_by_halving(Schedule& schedule, const Buffer& own, const Buffer& output);

}  // namespace strictmpi
