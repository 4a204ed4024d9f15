#include "api/c/entry.h"

#include <absl/cleanup/cleanup.h>

#include "api/c/error_codes.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/lifecycle/exit.h"
#include "runtime/state/job.h"
#include "runtime/state/monitor_link.h"

namespace strictmpi::api {
namespace {

int invoke_handler(const Ref<Errhandler>& handler, ErrorTarget& target, const Problem& problem, int code) {
  if (handler->ends_job()) {
    // A failure that is no misuse has not been reported yet, and the user must learn why the job ends.
    if (!problem.entry->is_misuse) checks::report(problem);
    end_job_for_finding();
  }
  if (!handler->callback) return code;
  const TemporaryHandle handle(target);
  return handler->callback(target, code);
}

// Before MPI 4.0, a call with no object raised its errors on MPI_COMM_WORLD, and common MPIs still fall back on that.
bool falls_back_on_world(const Problem& problem) {
  return !problem.entry->is_misuse && comm_self().errhandler->ends_job() && !comm_world().errhandler->ends_job();
}

Problem out_of_memory() {
  return problem::ResourceExhausted{.reason = std::generic_category().message(ENOMEM)};
}

}  // namespace

STRICTMPI_RARE int report_and_make_code(Problem& problem) {
  problem.blame(current_call());
  if (problem.entry->is_misuse) checks::report(problem);
  return make_error_code(problem);
}

void call_errhandler(ErrorTarget& target, int code) {
  invoke_handler(Ref(target.errhandler), target, raised_by_program(code), code);
}

// Any thread can make some calls at any time, which say nothing of where the sending thread is.
[[gnu::noinline]] void Entry::finish_send() const {
  const bool follows_send = active_.function().is_subject_to_thread_level || this_thread_tag() == job().main_thread;
  if (follows_send && !active_.is_interrupting()) finish_deferred_send();
}

STRICTMPI_RARE void Entry::begin_trace() {
  is_traced_ = may_trace = is_tracing();
  if (is_traced_) checks::trace_entry(active_.call());
}

STRICTMPI_RARE void Entry::note_failure() {
  if (std::exchange(is_programs_exception, false)) throw;
  auto keep = [this](auto failure) { failure_ = std::make_unique<Failure>(std::move(failure)); };
  try {
    throw;
  } catch (Problem& problem) {
    keep(std::move(problem));
  } catch (ErrorsInStatus& errors) {
    keep(std::move(errors));
  } catch (const ToolError& error) {
    keep(error);
  } catch (const std::bad_alloc&) {
    keep(out_of_memory());
  } catch (const std::length_error&) {
    keep(out_of_memory());
  } catch (const std::system_error& error) {
    keep(Problem(problem::ResourceExhausted{.reason = error.what()}));
  }
}

int Entry::notify_handler(const Problem& problem, int code) {
  if (deliver_events != nullptr) deliver_events();
  if (!target_ && was_running_ && falls_back_on_world(problem)) {
    checks::report(problem::ErrhandlerOnWorld{current_function()});
    target_ = comm_world();
  }
  ErrorTarget& target = target_ ? *target_ : comm_self();
  return invoke_handler(target_ || was_running_ ? target.errhandler : initial_errhandler(), target, problem, code);
}

STRICTMPI_RARE int Entry::fail() {
  // An exception from the handler does not pass through note_failure(), which would clear the flag.
  const absl::Cleanup forget_exception = [] { is_programs_exception = false; };
  if (const auto* errors = std::get_if<ErrorsInStatus>(failure_.get())) {
    notify_handler(errors->first, errors->first_code);
    return leave_with(MPI_ERR_IN_STATUS);
  }
  auto& problem = std::get<Problem>(*failure_);
  const int code = report_and_make_code(problem);
  return leave_with(notify_handler(problem, code));
}

int Entry::fail_for_tools() {
  if (const auto* error = std::get_if<ToolError>(failure_.get())) return leave_with(error->code);
  const auto& problem = std::get<Problem>(*failure_);
  if (!problem.entry->is_misuse) return leave_with(MPI_T_ERR_MEMORY);
  checks::report(problem);
  return leave_with(MPI_T_ERR_INVALID);
}

int Entry::leave_with(int code) {
  if (is_traced_) checks::trace_exit(active_.call(), false, name_of_class(code));
  return code;
}

}  // namespace strictmpi::api
