// Knows whether a thread is in the function of a user-defined operation, which may not communicate.
#pragma once

#include "runtime/reductions/op.h"

namespace strictmpi::checks {

[[gnu::tls_model("initial-exec")]] inline thread_local const Op* running_user_operation = nullptr;

}  // namespace strictmpi::checks
