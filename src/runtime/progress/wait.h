#pragma once

#include <absl/functional/function_ref.h>
#include <unistd.h>

#include "runtime/base/intrusive_list.h"
#include "runtime/progress/need.h"

namespace strictmpi {

class Request;

inline pid_t this_thread_id() {
  // An initializer that is no constant would need a guard, which is looked up through the loader.
  [[gnu::tls_model("initial-exec")]] static thread_local pid_t id = 0;
  if (id == 0) id = gettid();
  return id;
}

// A thread's stay in the engine, for as long as it waits or for one poll.
struct Wait {
  absl::FunctionRef<bool()> is_done;
  absl::FunctionRef<Alternatives()> needs;
  // It takes no packet after the one that completes this, if there is one.
  const Request* goal = nullptr;
  const Call& call = current_call();
  pid_t thread = this_thread_id();
  // It spins or sleeps, and is not running a callback.
  bool is_idle = false;
  // Nothing has happened since it last slept.
  bool has_slept = false;
  // Set once it has lasted a while, so that a short one never reads the clock.
  Clock::time_point since = {};
  ListLinks<Wait> links = {};
};

// The needs of a wait that the library ends by itself.
inline Alternatives needs_nothing() {
  return {Needs()};
}

}  // namespace strictmpi
