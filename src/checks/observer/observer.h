// Implements the runtime's Observer interface by dispatching each event to the checks, so that the runtime does not
// depend on any check.
#pragma once

namespace strictmpi::checks {

// Installs the observer and the early crash handler, and starts heap tracking.
void install_observer();

}  // namespace strictmpi::checks
