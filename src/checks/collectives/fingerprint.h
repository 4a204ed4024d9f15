// The fast path of collective checking. Each rank hashes its arguments into a fingerprint, and the consistency round
// sums the fingerprints of all ranks.
#pragma once

#include "runtime/collectives/arguments.h"

namespace strictmpi::checks {

// Each value that two ranks have to agree on is hashed by both, and added by one and subtracted by the other. So the
// fingerprints add up to zero if the ranks agree, and otherwise almost certainly do not.
std::uint64_t fingerprint(const CollectiveArguments& arguments, const Function& function);

// Whether the function is a file access with an explicit offset. Only --pedantic asks the ranks to agree on that.
STRICTMPI_RARE bool takes_file_offset(std::string_view function);

}  // namespace strictmpi::checks
