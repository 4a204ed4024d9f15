#include "checks/state/library.h"

#include <unistd.h>

#include "checks/lifetimes/leaks.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/calls/python_exception.h"
#include "runtime/communicators/session.h"
#include "runtime/config/launch.h"
#include "runtime/config/options.h"
#include "runtime/lifecycle/exit.h"
#include "runtime/objects/handle_table.h"

namespace strictmpi::checks {
namespace {

[[noreturn]] void refuse_finalized() {
  refuse(problem::StateFinalized{.function = current_function(), .finalized = job().finalized_by});
}

// However a Python program leaves MPI after an uncaught exception, that is the cause.
bool report_uncaught_exception() {
  static constexpr Function kRaise{"raise", {}};
  const UncaughtException* exception = uncaught_exception();
  if (exception != nullptr)
    report(problem::ExitException{exception->text, Site{&kRaise, intern_stack(exception->stack)}});
  return exception != nullptr;
}

}  // namespace

void refuse_phase() {
  if (job().phase == Phase::kFinalized) refuse_finalized();
  if (const SessionRecord* last = last_session(); last != nullptr && !job().is_active()) {
    refuse(problem::SessionNoneOpen{current_function(), last->finalized});
  }
  refuse(problem::StateNotInitialized{.function = current_function()});
}

void library_is_fresh() {
  if (job().phase == Phase::kFinalized) refuse_finalized();
  if (job().phase == Phase::kRunning) refuse(problem::StateInitializedTwice{.initialized = job().initialized_by});
}

void spawned_without_fork() {
  const bool is_spawned = own_slot().world.begin > 0;
  if (is_spawned && getppid() != job_memory().monitor() && process_options().gdb_rank != job_rank())
    report(problem::ProcessForked{});
}

void library_can_finalize() {
  if (job().phase != Phase::kRunning) refuse_phase();
  if (job().finalized_by.is_known()) refuse_finalized();
}

void end_job_after_uncaught_exception() {
  constexpr int kPythonsStatus = 1;
  if (report_uncaught_exception()) abort_job(kPythonsStatus);
}

void library_was_finalized(int exit_status) {
  if (job().is_active() && report_uncaught_exception()) return;
  if (job().phase == Phase::kRunning) {
    return report_ending(problem::ExitWithoutFinalize{.status = exit_status, .initialized = job().initialized_by});
  }
  for (const Object* session : handle_table(Kind::kSession).objects()) {
    if (session->is_held()) report_leak(*session);
  }
}

void report_abort(int code) {
  if (!report_uncaught_exception()) report_ending(problem::ExitAbort{code});
}

void timer_is_running() {
  if (!job().is_active()) report(problem::StateTimerOutside{.function = current_function()});
}

void was_removed(const char* successor) {
  report(problem::StateRemoved{current_function(), successor});
}

}  // namespace strictmpi::checks
