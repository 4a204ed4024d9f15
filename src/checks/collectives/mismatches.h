// The slow path of collective checking: compares the mismatch details of all ranks, on one rank, after their
// fingerprints have disagreed.
#pragma once

#include "runtime/collectives/arguments.h"
#include "runtime/objects/observer.h"

namespace strictmpi::checks {

// Reports what the ranks of a collective disagree on. `encoded` has each rank's encode_call_details(). The collective
// is refused only if it cannot be carried out.
Verdict report_collective_mismatches(const CollectiveArguments& own, const std::vector<std::string>& encoded);

}  // namespace strictmpi::checks
