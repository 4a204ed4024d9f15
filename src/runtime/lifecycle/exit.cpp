#include "runtime/lifecycle/exit.h"

#include <cstdio>

#include "runtime/base/valgrind.h"
#include "runtime/buffering/blocking_log.h"
#include "runtime/config/exit_status.h"
#include "runtime/config/launch.h"
#include "runtime/config/timeouts.h"
#include "runtime/objects/observer.h"
#include "runtime/progress/engine.h"
#include "runtime/state/job.h"
#include "runtime/state/monitor_link.h"
#include "runtime/transport/shared_memory.h"

namespace strictmpi {
namespace {

// Valgrind takes the memory of a thread that still runs for a leak.
void tidy_up_for_valgrind() {
  if (is_under_valgrind() && Engine::instance != nullptr) engine().stop_service_thread();
}

// The exit is recorded as a call, so that a finding can show its stack.
void notify_observer_of_exit(int status, EntryFrame frame) {
  static constexpr Parameter kStatus{"status", [](Word word) { return std::to_string(word); }, nullptr};
  static constexpr Function kExit{"exit", {&kStatus, 1}};
  const ActiveCall call(kExit, frame, {status});
  observer().exiting(status);
  observer().ending();
  tidy_up_for_valgrind();
}

// The monitor can judge a rank's blocking log only once it knows what has become of the rank's messages. So a rank that
// has logged anything lets its service thread answer packets until the monitor ends the job, which ends this process.
void serve_until_job_ends() {
  const bool can_serve = job().is_active() && !job().is_finalizing && !LibraryScope::is_active;
  if (!can_serve || log_position().points == 0) return;
  std::optional<Unlocked> unlocked;
  if (ActiveCall::current != nullptr) unlocked.emplace();
  const Clock::time_point end = Clock::now() + process_options().grace + timeout::kLongGrace;
  for (; Clock::now() < end; sleep_for(timeout::kWakeUpInterval)) ring_service_doorbell(own_slot());
}

void at_exit(int raw_status, void* /*unused*/) {
  if (!is_rank_process()) return;
  std::fflush(nullptr);
  const int status = raw_status & 255;
  // A signal handler can exit from inside a call, whose thread may hold the lock.
  if (ActiveCall::current == nullptr) notify_observer_of_exit(status, STRICTMPI_ENTRY_FRAME);

  const bool ends_job = job().is_active();
  const int job_status = ends_job && status == 0 ? kFindingStatus : status;
  if (ends_job) {
    notify_monitor(protocol::EndJob{.status = job_status});
    if (ActiveCall::current == nullptr) serve_until_job_ends();
  }
  const int final_status = final_exit_status(job_status);
  // glibc lets a handler call exit again: the remaining handlers run, and the new status counts.
  if (final_status != status) std::exit(final_status);
}

// The handler is registered as the library is loaded, so that it runs after all of the program's handlers.
[[gnu::constructor]] void prepare_for_exit() {
  prepare_launch();
  on_exit(at_exit, nullptr);
}

[[noreturn]] void end_job(int status) {
  std::fflush(nullptr);
  observer().ending();
  tidy_up_for_valgrind();
  notify_monitor(protocol::EndJob{status});
  if (ActiveCall::current != nullptr && !ActiveCall::current->is_interrupting()) serve_until_job_ends();
  _exit(final_exit_status(status));
}

}  // namespace

void abort_job(int code) {
  end_job(abort_status(code));
}

void end_job_for_finding() {
  end_job(kFindingStatus);
}

}  // namespace strictmpi
