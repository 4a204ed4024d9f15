// Knows whether a thread is in the function of a user-defined operation, which may not communicate, and whether any
// callback is at work on a call's buffers.
#pragma once

#include "runtime/reductions/op.h"

namespace strictmpi::checks {

[[gnu::tls_model("initial-exec")]] inline thread_local const Op* running_user_operation = nullptr;

// Lasts while a reduction's or a conversion's function runs. That may share its work among threads.
class BufferCallbackScope {
 public:
  BufferCallbackScope() { ++running_; }
  BufferCallbackScope(const BufferCallbackScope&) = delete;
  ~BufferCallbackScope() { --running_; }

  static bool is_any_running() { return running_ > 0; }

 private:
  static inline int running_ = 0;
};

}  // namespace strictmpi::checks
