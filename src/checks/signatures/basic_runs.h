// Spells a signature out as runs of one basic type each, for the few checks that look at single values.
#pragma once

#include "checks/signatures/signature.h"

namespace strictmpi::checks {

struct BasicRun {
  const Basic* basic;
  Count bytes;
};

inline constexpr std::size_t kMostBasicRuns = 256;

// Appends a run, or lengthens the last if that has the same type.
void append_run(std::vector<BasicRun>& runs, BasicRun run);

// Returns the runs of the first `bytes` bytes of a buffer with this signature, or of fewer if there are too many runs.
std::vector<BasicRun> basic_runs_of(const Signature& signature, Count bytes);

}  // namespace strictmpi::checks
