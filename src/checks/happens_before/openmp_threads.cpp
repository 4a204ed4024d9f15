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
  bool is_outermost;
  // The team's barriers use these in turn, so that a thread which leaves one late learns nothing from the next.
  std::array<VectorClock, 2> barriers = {};
  // How many barriers at least one thread has left.
  Count barriers_left = 0;
};

namespace checks {
namespace {

using hooks::ThreadEvent;

// All waits for tasks and nested teams share one vector clock, and all locks and atomics another. Merging them can only
// add happens-before edges, and so never causes a false race.
struct ThreadSynchronization : ConstructedAtLoad {
  VectorClock barriers;
  VectorClock locks;
  int forks = 0;
  VectorClock before_outermost_fork;
  // The order within the outermost team can differ between runs, as with locks, waits for tasks or a dynamic schedule.
  std::atomic<bool> has_order_by_chance = false;
};

// A thread's share of a parallel region, or a task.
struct Work {
  Ref<LogicalThread> logical_thread;
  // Sections are concurrent even if one thread happens to run them all.
  Ref<LogicalThread> section;
  VectorClock after_sections;
  hooks::Fork& fork;
  Work* outer;
  // Each barrier has two events.
  Count barrier_events = 0;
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

// The first thread to leave adds the tasks that have ended, since a later one could also find those of the next phase.
void pass_team_barrier(Work& work) {
  const Count event = work.barrier_events++;
  const Count barrier = event / 2;
  VectorClock& clock = work.fork.barriers[barrier % 2];
  const bool is_leaving = event % 2 == 1;
  if (is_leaving && work.fork.barriers_left == barrier) {
    ++work.fork.barriers_left;
    clock.add(singleton<ThreadSynchronization>().barriers);
  }
  exchange_with(clock);
}

bool follows_threads() {
  return LogicalThread::times_postings || (job().is_active() && job().thread_level == ThreadLevel::kMultiple);
}

// gcc starts the team of some such loops in a way of its own, and the threads then have no work.
void note_dynamic_schedule() {
  if (current_work != nullptr) {
    singleton<ThreadSynchronization>().has_order_by_chance = true;
  } else if (follows_threads()) {
    note_unchecked(Unchecked::kThreadOrder);
  }
}

}  // namespace

hooks::Fork* fork_logical_thread() {
  if (!follows_threads() || is_in_library()) return nullptr;
  const HookScope scope;
  LogicalThread::is_in_use = true;
  if (has_uninstrumented_code()) {
    note_unchecked(Unchecked::kThreadOrder);
    LogicalThread::has_unseen_synchronization = true;
  }
  auto& synchronization = singleton<ThreadSynchronization>();
  auto* const fork = new hooks::Fork{LogicalThread::current().share(), ++synchronization.forks == 1};
  if (fork->is_outermost) synchronization.before_outermost_fork = fork->clock;
  return fork;
}

void begin_forked_work(hooks::Fork& fork) {
  const HookScope scope;
  // Record the thread's coalesced accesses so far, which belong to the previous logical thread.
  share_clock();
  current_work = new Work{LogicalThread::after(fork.clock), nullptr, {}, fork, current_work};
  switch_logical_thread();
}

void end_forked_work() {
  const HookScope scope;
  const std::unique_ptr<Work> work(current_work);
  switch_section(*work, false);
  // The root, which goes on after the outermost team, knows all that its threads have done.
  const VectorClock done = work->logical_thread->share();
  if (!work->fork.is_outermost) singleton<ThreadSynchronization>().barriers.add(done);
  current_work = work->outer;
  switch_logical_thread();
}

void drop_fork(hooks::Fork* fork) {
  const HookScope scope;
  delete fork;
  auto& synchronization = singleton<ThreadSynchronization>();
  if (--synchronization.forks > 0) return;
  const VectorClock& known = LogicalThread::root().known();
  const bool has_unseen_order = LogicalThread::has_unseen_synchronization.exchange(false) ||
                                has_outside_input_since(synchronization.before_outermost_fork, known) ||
                                has_shared_memory_in(known);
  const bool have_shared_lanes = LogicalThread::free_lanes();
  const bool has_order_by_chance = synchronization.has_order_by_chance.exchange(false) || have_shared_lanes;
  if (const auto hook = std::exchange(after_outermost_team, nullptr)) hook(!has_unseen_order && !has_order_by_chance);
}

void follow_thread_event(ThreadEvent event) {
  if (event == ThreadEvent::kLockOrAtomic && may_lock_between_ranks) note_outside_input();
  if (event == ThreadEvent::kUnseen) return note_unseen_thread_order();
  if (event == ThreadEvent::kDynamicSchedule) return note_dynamic_schedule();
  if (current_work == nullptr || is_in_library()) return;
  const HookScope scope;
  auto& synchronization = singleton<ThreadSynchronization>();
  switch (event) {
    case ThreadEvent::kBarrier:
      synchronization.has_order_by_chance = true;
      return exchange_with(synchronization.barriers);
    case ThreadEvent::kTeamBarrier:
      return pass_team_barrier(*current_work);
    case ThreadEvent::kLockOrAtomic:
      synchronization.has_order_by_chance = true;
      return exchange_with(synchronization.locks);
    default:
      return switch_section(*current_work, event == ThreadEvent::kSectionBegins);
  }
}

void note_unseen_thread_order() {
  if (current_work != nullptr && !is_in_library()) LogicalThread::has_unseen_synchronization = true;
}

bool has_forked_threads() {
  return singleton<ThreadSynchronization>().forks > 0;
}

bool is_in_outermost_team() {
  return current_work != nullptr && !current_work->section && current_work->fork.is_outermost;
}

}  // namespace checks
}  // namespace strictmpi
