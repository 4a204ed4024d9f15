// The frame of every generated entry point. An Entry takes the library's lock, records and traces the call, and turns
// an exception that the call throws into a finding, an error code and a call of the error handler.
#pragma once

#include <variant>

#include "api/c/handles.h"
#include "checks/happens_before/outside_inputs.h"
#include "checks/pending/call_buffers.h"
#include "checks/pending/freed_sends.h"
#include "checks/reports/trace.h"
#include "runtime/config/options.h"
#include "runtime/p2p/deferred_send.h"
#include "runtime/state/job.h"
#include "runtime/windows/small_accesses.h"

namespace strictmpi::api {

// The exception for MPI_ERR_IN_STATUS. A call that completes several requests throws it after putting their error codes
// in the statuses.
struct ErrorsInStatus {
  Problem first;
  int first_code;
};

// The exception by which a function of MPI_T returns an error code. Any finding has already been reported.
struct ToolError {
  int code;
};

// Invokes the callbacks of pending MPI_T events as a call returns. The pointer is null while no event is pending.
inline void (*deliver_events)() = nullptr;

// Whether the current exception came out of one of the program's callbacks. The library must not handle such an
// exception, whatever its type.
[[gnu::tls_model("initial-exec")]] inline thread_local bool is_programs_exception = false;

// One call of an entry point, from taking the lock to raising its error.
class Entry {
 public:
  // The constructor is no template, so the entry points that are not hot share one copy of it.
  Entry(const Function& function, EntryFrame frame, std::initializer_list<Word> arguments)
      : active_(function, frame, arguments) {
    if (!function.is_query && !function.finishes_deferred_send && unlikely(deferred_send.request)) finish_send();
    if (!function.is_query) catch_up();
    if (unlikely(checks::has_freed_send)) checks::check_freed_send();
    if (unlikely(may_trace)) begin_trace();
  }

  // Sets the object whose error handler gets the call's errors. The default is MPI_COMM_SELF.
  void raise_on(ErrorTarget* target) { target_ = target; }

  int succeed() {
    if (unlikely(deliver_events)) deliver_events();
    if (unlikely(is_traced_)) checks::trace_exit(active_.call(), true, "MPI_SUCCESS");
    return MPI_SUCCESS;
  }

  // Replaces succeed() in the few functions that return something other than an error code.
  template <class T>
  T succeed_with(T value) {
    if (is_traced_) checks::trace_exit(active_.call(), true, describe_result(value));
    return value;
  }

  // Stores the exception that is being handled. An exception from the program's own code is rethrown.
  void note_failure();
  // Raises the stored failure on the error handler, and returns its code. This step is separate from note_failure(),
  // and outside the catch block, since a handler may exit or leave by longjmp.
  int fail();
  // Replaces fail() for MPI_T, which has error codes of its own and no handlers.
  int fail_for_tools();

  // False once a call has found tracing off. Whoever changes an option has to set it again.
  static inline bool may_trace = true;
  static bool is_tracing() {
    struct Tracing {
      const bool& is_on = process_options().trace;
    };
    return singleton<Tracing>().is_on;
  }

 private:
  using Failure = std::variant<Problem, ErrorsInStatus, ToolError>;

  static std::string describe_result(auto value) {
    if constexpr (std::is_pointer_v<decltype(value)>) {
      return hexadecimal(to_word(value));
    } else {
      return std::to_string(value);
    }
  }

  // Learns what the program may have learnt since its last call.
  void catch_up() const {
    if (unlikely(checks::may_load_modules)) checks::watch_newly_loaded_modules();
    if (unlikely(small_puts.begun) && !active_.is_interrupting()) take_records_of_small_puts();
  }

  void finish_send() const;
  void begin_trace();
  int notify_handler(const Problem& problem, int code);
  int leave_with(int code);

  ActiveCall active_;
  // The phase is read at the start of the call, so that MPI_Finalize raises its own errors on the program's handler.
  const bool was_running_ = job().phase == Phase::kRunning;
  bool is_traced_ = false;
  Ref<ErrorTarget> target_;
  std::unique_ptr<Failure> failure_;
};

// Reports the problem as a finding if it is a misuse, and returns its error code in any case.
int report_and_make_code(Problem& problem);

// Implements MPI_Comm_call_errhandler and its relatives.
void call_errhandler(ErrorTarget& target, int code);

}  // namespace strictmpi::api
