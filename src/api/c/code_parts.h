// The parts of an error code, which each ABI's abi.h encodes in its own way.
#pragma once

#include "runtime/errors/records.h"

namespace strictmpi::api {

// An error code has its class in the low bits, and the slot of its ErrorRecord above them. Slot 0 is the bare class.
struct CodeParts {
  int error_class;
  int slot;
};

}  // namespace strictmpi::api
