// Tells the calls that only make a persistent request, whose buffers are filled later.
#pragma once

#include <string_view>

#include "runtime/calls/call.h"

namespace strictmpi::checks {

// The current call must be one that has buffers.
inline bool is_making_persistent_request() {
  return std::string_view(current_function()).find("_init") != std::string_view::npos;
}

}  // namespace strictmpi::checks
