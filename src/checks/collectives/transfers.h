// Checks the sizes and type signatures of the data in a collective, for each pair of ranks.
#pragma once

#include "checks/collectives/call_details.h"

namespace strictmpi::checks {

// Compares what each rank sends to a peer with what the peer expects. Reports and returns the worst kind of difference.
std::optional<Problem> check_transfers(const std::vector<CallDetails>& all_details);

}  // namespace strictmpi::checks
