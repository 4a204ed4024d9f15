#pragma once

#include <variant>

#include "api/c/handles.h"
#include "checks/pending/call_buffers.h"
#include "checks/reports/trace.h"
#include "runtime/job/job.h"
#include "runtime/job/options.h"

namespace strictmpi::api {

// Thrown by a call that completes several requests, once it has put the codes in their statuses.
struct ErrorsInStatus {
  Problem first;
  int first_code;
};

// Thrown by a function of MPI_T. Any finding has been made.
struct ToolError {
  int code;
};

// Calls the callbacks for the events of MPI_T that have occurred, as a call leaves. Null while there are none.
inline void (*deliver_events)() = nullptr;

// One call of an entry point, from taking the lock to raising its error.
class Entry {
 public:
  template <class... Arguments>
  Entry(const Function& function, EntryFrame frame, Arguments... arguments)
      : active_(function, frame, to_word(arguments)...) {
    if (is_traced_) checks::trace_entry(active_.call());
  }

  // Without this, errors are raised on MPI_COMM_SELF.
  void raise_on(ErrorTarget* target) { target_ = target; }

  checks::CallBuffers& buffers() { return buffers_; }

  int succeed() {
    if (deliver_events != nullptr) deliver_events();
    if (is_traced_) checks::trace_exit(active_.call(), true, "MPI_SUCCESS");
    return MPI_SUCCESS;
  }

  // For the few functions that return something other than a code.
  template <class T>
  T succeed_with(T value) {
    if (is_traced_) checks::trace_exit(active_.call(), true, describe_result(value));
    return value;
  }

  // Takes the exception being handled. One of the program's own is thrown on.
  void note_failure();
  // Raises that, and returns its code. It is a step of its own since a handler may exit, or leave by longjmp.
  int fail();
  // MPI_T has codes of its own, and no handlers.
  int fail_for_tools();

 private:
  using Failure = std::variant<Problem, ErrorsInStatus, ToolError>;

  static bool is_tracing() {
    struct Tracing {
      const bool& is_on = process_options().trace;
    };
    return immortal<Tracing>().is_on;
  }

  static std::string describe_result(auto value) {
    if constexpr (std::is_pointer_v<decltype(value)>) {
      return hexadecimal(to_word(value));
    } else {
      return std::to_string(value);
    }
  }

  int notify_handler(const Problem& problem, int code);
  int leave_with(int code);

  ActiveCall active_;
  // As of the start of the call, so that MPI_Finalize raises its own errors on the program's handler.
  const bool was_running_ = job().phase == Phase::kRunning;
  const bool is_traced_ = is_tracing();
  Ref<ErrorTarget> target_;
  checks::CallBuffers buffers_;
  std::unique_ptr<Failure> failure_;
};

// Makes a finding of a misuse, and returns the error code of any problem.
int account_for(Problem& problem);

// MPI_Comm_call_errhandler and its relatives.
void call_errhandler(ErrorTarget& target, int code);

}  // namespace strictmpi::api
