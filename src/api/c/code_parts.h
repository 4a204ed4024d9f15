#pragma once

#include "runtime/errors/records.h"

namespace strictmpi::api {

// An error code has its class in the low bits and a slot above. Slot 0 is the bare class.
struct CodeParts {
  int error_class;
  int slot;
};

}  // namespace strictmpi::api
