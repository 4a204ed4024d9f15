#include "checks/threads/cancellation.h"

#include <pthread.h>

#include "checks/happens_before/forwarders.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/base/hash_tables.h"
#include "runtime/progress/engine.h"
#include "runtime/state/job.h"

namespace strictmpi::checks {
namespace {

constexpr Function kCancel{"pthread_cancel", {}};
// The kernel reuses the ids of threads, so only the latest cancellations are kept.
constexpr std::size_t kMostCancellations = 64;

std::atomic<bool> has_changed_cancel_state = false;

using Cancellations = HashMap<pid_t, Site>;

// Linux makes the id of a thread's CPU clock from the complement of the thread's id, above three bits of flags.
std::optional<pid_t> kernel_id_of(pthread_t thread) {
  clockid_t clock = 0;
  return pthread_getcpuclockid(thread, &clock) == 0 ? std::optional(~(clock >> 3)) : std::nullopt;
}

void note_cancellation(pid_t thread, EntryFrame frame) {
  const LibraryScope scope;
  if (!job().is_active()) return;
  auto& cancellations = singleton<Cancellations>();
  if (cancellations.size() == kMostCancellations) cancellations.clear();
  cancellations[thread] = {&kCancel, capture_stack(frame)};
  for (const Wait* wait : engine().waits()) report_if_cancelled(*wait);
}

int forward_cancel(pthread_t thread) {
  const std::optional<pid_t> id = is_programs_call() ? kernel_id_of(thread) : std::nullopt;
  if (id) note_cancellation(*id, STRICTMPI_ENTRY_FRAME);
  return original<&forward_cancel>()(thread);
}

int forward_set_cancel_state(int state, int* previous) {
  has_changed_cancel_state = true;
  return original<&forward_set_cancel_state>()(state, previous);
}

struct CancellationForwarders : Forwarders {
  CancellationForwarders() {
    add<&forward_cancel>("pthread_cancel", "pthread_cancel");
    add<&forward_set_cancel_state>("pthread_setcancelstate", "pthread_setcancelstate");
  }
};

}  // namespace

void watch_for_cancellations() {
  static bool is_watching = false;
  if (std::exchange(is_watching, true)) return;
  int state = PTHREAD_CANCEL_ENABLE;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
  pthread_setcancelstate(state, nullptr);
  if (state != PTHREAD_CANCEL_ENABLE) return;
  const Unlocked unlocked;
  singleton<CancellationForwarders>().cover_new_modules();
}

void report_if_cancelled(const Wait& wait) {
  auto& cancellations = singleton<Cancellations>();
  if (cancellations.empty() || has_changed_cancel_state || !wait.call.is_known()) return;
  const auto cancellation = cancellations.extract(wait.thread);
  if (!cancellation) return;
  Problem problem = problem::ThreadCancelled{wait.call.site.function->name};
  problem.show(role::kCancelled, cancellation.mapped());
  problem.show(role::kDefault, wait.call);
  report(std::move(problem));
}

}  // namespace strictmpi::checks
