// Checks the function of a user-defined operation as the engine applies it.
#pragma once

#include "runtime/objects/observer.h"

namespace strictmpi::checks {

void apply_and_check(const OpApplication& application);

}  // namespace strictmpi::checks
