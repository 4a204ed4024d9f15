#include "checks/threads/rules.h"

#include "checks/crashes/crash.h"
#include "checks/reports/reporter.h"
#include "checks/threads/cancellation.h"
#include "generated/catalogue.h"
#include "runtime/progress/engine.h"

namespace strictmpi::checks {
namespace {

bool has_ignored_level = false;

bool is_main_thread() {
  return this_thread_tag() == job().main_thread;
}

std::vector<const Wait*> waits_of_other_threads() {
  std::vector<const Wait*> waits = engine().waits();
  std::erase_if(waits, [](const Wait* wait) { return wait->thread == this_thread_id(); });
  return waits;
}

std::optional<ShownCall> concurrent_call() {
  const bool has_sessions = job().open_sessions > 0;
  for (const Wait* wait : waits_of_other_threads()) {
    if (!has_sessions || wait->session == kWorldModel) return wait->call;
  }
  if (has_sessions) return std::nullopt;
  if (ActiveCall::current->overlapped_another_call()) return locate(call_history.before_latest_call());
  return std::nullopt;
}

void report_ignored_level(Problem problem) {
  has_ignored_level = true;
  report(std::move(problem));
}

void report_finalized_around(const Call& call) {
  report(problem::ThreadFinalize{call.site.function->name, job().finalized_by, call});
}

void check_call_in_restricted_callback() {
  const std::string_view function = ActiveCall::current->function().name;
  if (!function.starts_with("MPI_T_")) report(problem::ToolUnsafeCallback{function});
}

}  // namespace

void check_thread_level() {
  checks_each_call = true;
  prepare_thread_for_crash();
  if (is_in_restricted_callback) check_call_in_restricted_callback();
  if (job().is_finalizing) return report_finalized_around(current_call());
  // A session has MPI_THREAD_MULTIPLE.
  if (job().open_sessions == 0) check_level_of_world_model();
  if (!is_main_thread()) watch_for_cancellations();
}

void check_level_of_world_model() {
  const ThreadLevel level = job().thread_level;
  if (level < ThreadLevel::kSerialized && !is_main_thread()) {
    report_ignored_level(problem::ThreadNotMain{current_function(), name_of(level), job().initialized_by});
  } else if (level == ThreadLevel::kSerialized) {
    if (const auto other = concurrent_call())
      report_ignored_level(problem::ThreadConcurrent{current_function(), *other});
  }
}

bool threads_call_freely() {
  return job().thread_level == ThreadLevel::kMultiple || job().open_sessions > 0 || has_ignored_level;
}

void no_other_collective(const Comm& comm) {
  if (comm.busy_in == nullptr || job().is_finalizing) return;
  report(problem::ThreadCollectives{current_function(), comm.busy_in->site.function->name, *comm.busy_in});
}

void not_awaited_elsewhere(const Request& request) {
  if (request.awaited_in == nullptr) return;
  refuse(problem::ThreadRequest{current_function(), *request.awaited_in, request.made()});
}

void can_finalize_on_this_thread() {
  if (job().open_sessions > 0) return;
  for (const Wait* wait : waits_of_other_threads()) report_finalized_around(wait->call);
  // At the lower thread levels, a call from another thread has already been reported as an error.
  if (job().thread_level >= ThreadLevel::kSerialized && !is_main_thread()) {
    report(problem::ThreadFinalizeNotMain{job().initialized_by});
  }
}

}  // namespace strictmpi::checks
