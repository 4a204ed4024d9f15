// The record of a thread that is waiting or polling in the engine, from which deadlock detection builds the rank's wait
// state.
#pragma once

#include <absl/functional/function_ref.h>
#include <unistd.h>

#include "runtime/base/intrusive_list.h"
#include "runtime/base/system_calls.h"
#include "runtime/progress/wait_for_edge.h"

namespace strictmpi {

class Task;

inline pid_t this_thread_id() {
  // A non-constant initializer would need a guard, which is looked up through the loader.
  [[gnu::tls_model("initial-exec")]] static thread_local pid_t id = 0;
  if (id == 0) id = kernel_thread_id();
  return id;
}

// A Wait lies on its thread's stack, and lasts for one blocking wait or one poll.
struct Wait {
  absl::FunctionRef<bool()> is_done;
  absl::FunctionRef<Alternatives()> edges;
  // If `goal` is set, the thread dispatches no packet after the one that completes it.
  const Task* goal = nullptr;
  const Call& call = current_call();
  pid_t thread = this_thread_id();
  SessionId session = current_session();
  // The thread is spinning or sleeping, and not running a callback.
  bool is_idle = false;
  // Nothing has happened since the thread last slept.
  bool has_slept = false;
  // Set only once the wait has lasted a while, so that a short wait never reads the clock.
  Clock::time_point since = {};
  ListLinks<Wait> links = {};
};

// Returns the wait-for edges of a wait that the library ends by itself.
inline Alternatives no_edges() {
  return {WaitForEdges()};
}

}  // namespace strictmpi
