#include "checks/races/locked_exposure.h"

#include <map>

#include "checks/common/per_window.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/progress/remote_sites.h"

namespace strictmpi::checks {
namespace {

struct LastLock {
  Site site;
  VectorClock clock;
  ClockEpoch unlocked = {};
};

// A call that a rank has made after so many fences.
struct BetweenFences {
  Count fences = 0;
  int rank = 0;
  Site site = {};
};

// The latest exposure epoch, and each rank's latest lock.
struct Exposures {
  BetweenFences fenced_access;
  BetweenFences lock;
  Site post;
  ClockEpoch posted;
  VectorClock clock_at_post;
  ClockEpoch ended;
  std::map<int, LastLock> locks;
};

bool may_be_ordered(const VectorClock& earlier, const VectorClock& later) {
  return may_share_memory() || has_outside_input_since(earlier, later);
}

void report_locked_and_exposed(const Window& window, int locker, const Exposures& exposures) {
  Problem problem = problem::WindowLockedAndExposed{locker, window.label(), window.rank()};
  problem.show(role::kLocked, remote_site(window.comm->members()[locker], exposures.locks.at(locker).site));
  problem.show(role::kPosted, exposures.post);
  report(std::move(problem));
}

// Every origin completes its calls before its next fence, so the calls of two epochs never arrive interleaved.
[[gnu::noinline]] void report_if_locked_in_fence_epoch(const Window& window, const Exposures& exposures) {
  const BetweenFences& lock = exposures.lock;
  const BetweenFences& access = exposures.fenced_access;
  if (lock.fences == 0 || lock.fences != access.fences) return;
  Problem problem = problem::WindowLockedInFence{lock.rank, window.label(), window.rank(), access.rank};
  problem.show(role::kLocked, remote_site(window.comm->members()[lock.rank], lock.site));
  problem.show(role::kAccessed, remote_site(window.comm->members()[access.rank], access.site));
  report(std::move(problem));
}

STRICTMPI_RARE void report_lock_against_hint(const Window& window, const WindowSignal& signal) {
  const ShownCall lock = remote_site(window.comm->members()[signal.sender_rank], signal.site);
  Problem problem = problem::InfoAssertion{lock.located("").function(), "no_locks", window.label(), {}};
  problem.places.clear();
  problem.show(role::kLocked, lock);
  problem.show(role::kMade, window.made());
  report(std::move(problem));
}

}  // namespace

void note_exposure_start(const Window& window) {
  Exposures& exposures = PerWindow<Exposures>::of(window);
  LogicalThread& thread = LogicalThread::root();
  exposures.post = current_call().site;
  exposures.posted = thread.now();
  exposures.clock_at_post = thread.known();
  exposures.ended = {};
  for (const auto& [rank, lock] : exposures.locks) {
    const bool is_over =
        lock.unlocked.has_happened() && (rank == window.rank() || thread.known().includes(lock.unlocked));
    if (!is_over && !may_be_ordered(lock.clock, thread.known())) report_locked_and_exposed(window, rank, exposures);
  }
  std::erase_if(exposures.locks, [](const auto& entry) { return entry.second.unlocked.has_happened(); });
}

void note_exposure_end(const Window& window) {
  PerWindow<Exposures>::of(window).ended = LogicalThread::root().now();
}

void note_fenced_access(const Window& window, const AccessInfo& access) {
  Exposures& exposures = PerWindow<Exposures>::of(window);
  exposures.fenced_access = {access.fences, access.origin, access.site};
  if (exposures.lock.fences == access.fences) report_if_locked_in_fence_epoch(window, exposures);
}

[[gnu::noinline]] void check_lock_signal(const Window& window, const WindowSignal& signal, const VectorClock& clock) {
  Exposures& exposures = PerWindow<Exposures>::of(window);
  const int rank = signal.sender_rank;
  if (signal.meaning == WindowSignal::Meaning::kUnlock) {
    exposures.locks[rank].unlocked = signal.clock_epoch;
    return;
  }
  if (window.hints.get("no_locks") == "true") report_lock_against_hint(window, signal);
  exposures.locks[rank] = {signal.site, clock};
  exposures.lock = {signal.fences, rank, signal.site};
  report_if_locked_in_fence_epoch(window, exposures);
  if (!exposures.posted.has_happened()) return;
  const bool is_over = exposures.ended.has_happened() && (rank == window.rank() || clock.includes(exposures.ended));
  if (!is_over && !may_be_ordered(exposures.clock_at_post, clock)) report_locked_and_exposed(window, rank, exposures);
}

void forget_exposures(const Window& window) {
  PerWindow<Exposures>::forget(window);
}

}  // namespace strictmpi::checks
