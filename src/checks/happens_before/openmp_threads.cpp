#include "checks/happens_before/openmp_threads.h"

#include "checks/happens_before/hook_scope.h"
#include "checks/happens_before/uninstrumented_code.h"
#include "runtime/base/no_destructor.h"
#include "runtime/calls/call.h"
#include "runtime/clocks/logical_thread.h"
#include "runtime/errors/unchecked.h"
#include "runtime/state/job.h"

namespace strictmpi {

struct hooks::Fork {
  VectorClock clock;
  // The number of an outermost team.
  std::optional<Count> team;
};

namespace checks {
namespace {

using hooks::ThreadEvent;

// All barriers share one vector clock, and all locks and atomics another. Merging them can only add happens-before
// edges, and so never causes a false race.
struct ThreadSynchronization {
  VectorClock barriers;
  VectorClock locks;
  int forks = 0;
  Count teams = 0;
};

// A thread's share of a parallel region, or a task.
struct Work {
  Ref<LogicalThread> logical_thread;
  // Sections are concurrent even if one thread happens to run them all.
  Ref<LogicalThread> section;
  VectorClock after_sections;
  std::optional<Count> team;
  Work* outer;
};

[[gnu::tls_model("initial-exec")]] thread_local Work* current_work = nullptr;

void switch_logical_thread() {
  const Work* work = current_work;
  LogicalThread::forked = work == nullptr ? nullptr : (work->section ? work->section : work->logical_thread).get();
}

void exchange_with(VectorClock& others) {
  others.add(LogicalThread::current().share());
  learn(others);
}

void switch_section(Work& work, bool has_next) {
  if (work.section) work.after_sections.add(work.section->share());
  work.section = has_next ? LogicalThread::after(work.logical_thread->share()) : nullptr;
  switch_logical_thread();
  if (!has_next) learn(std::exchange(work.after_sections, {}));
}

}  // namespace

hooks::Fork* fork_logical_thread() {
  const bool may_call_at_once = job().is_active() && job().thread_level == ThreadLevel::kMultiple;
  if ((!LogicalThread::times_postings && !may_call_at_once) || is_in_library()) return nullptr;
  const HookScope scope;
  LogicalThread::is_in_use = true;
  if (has_uninstrumented_code()) {
    note_unchecked(Unchecked::kThreadOrder);
    LogicalThread::has_unseen_synchronization = true;
  }
  auto& synchronization = singleton<ThreadSynchronization>();
  const bool is_outermost = ++synchronization.forks == 1;
  return new hooks::Fork{LogicalThread::current().share(),
                         is_outermost ? std::optional(++synchronization.teams) : std::nullopt};
}

void begin_forked_work(hooks::Fork& fork) {
  const HookScope scope;
  // Record the thread's coalesced accesses so far, which belong to the previous logical thread.
  share_clock();
  current_work = new Work{LogicalThread::after(fork.clock), nullptr, {}, fork.team, current_work};
  switch_logical_thread();
}

void end_forked_work() {
  const HookScope scope;
  const std::unique_ptr<Work> work(current_work);
  switch_section(*work, false);
  singleton<ThreadSynchronization>().barriers.add(work->logical_thread->share());
  current_work = work->outer;
  switch_logical_thread();
}

void drop_fork(hooks::Fork* fork) {
  const HookScope scope;
  delete fork;
  if (--singleton<ThreadSynchronization>().forks == 0) LogicalThread::has_unseen_synchronization = false;
}

void follow_thread_event(ThreadEvent event) {
  if (event == ThreadEvent::kLockOrAtomic && may_lock_between_ranks) note_outside_input();
  if (event == ThreadEvent::kUnseen) return note_unseen_thread_order();
  if (current_work == nullptr || is_in_library()) return;
  const HookScope scope;
  switch (event) {
    case ThreadEvent::kBarrier:
      return exchange_with(singleton<ThreadSynchronization>().barriers);
    case ThreadEvent::kLockOrAtomic:
      return exchange_with(singleton<ThreadSynchronization>().locks);
    case ThreadEvent::kSectionBegins:
    case ThreadEvent::kSectionsEnd:
      return switch_section(*current_work, event == ThreadEvent::kSectionBegins);
    case ThreadEvent::kUnseen:
      break;
  }
}

void note_unseen_thread_order() {
  if (current_work != nullptr && !is_in_library()) LogicalThread::has_unseen_synchronization = true;
}

bool has_forked_threads() {
  return singleton<ThreadSynchronization>().forks > 0;
}

std::optional<Count> outermost_team() {
  return current_work == nullptr || current_work->section ? std::nullopt : current_work->team;
}

}  // namespace checks
}  // namespace strictmpi
