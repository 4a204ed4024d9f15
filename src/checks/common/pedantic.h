// The flag of --pedantic, which adds the checks of rules that working programs and libraries break without harm.
#pragma once

namespace strictmpi::checks {

// Set as the process begins to use MPI.
inline bool is_pedantic = false;

}  // namespace strictmpi::checks
