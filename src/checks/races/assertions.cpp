#include "checks/races/assertions.h"

#include "checks/common/per_window.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/base/hash_tables.h"
#include "runtime/clocks/logical_thread.h"
#include "runtime/progress/remote_sites.h"
#include "runtime/windows/synchronization.h"

namespace strictmpi::checks {
namespace {

struct LockEpoch {
  Site site;
  bool is_asserted = false;
  ClockEpoch unlocked;
};

struct PeerSynchronization {
  // The peer's last shared lock on this rank, and its last exclusive lock.
  std::array<LockEpoch, 2> locks;
  bool holds_exclusive = false;
  std::optional<WindowSignal> last_post;
};

struct Assertions {
  // The fences that have asserted MPI_MODE_NOPUT, indexed by the parity of their number, since accesses of two epochs
  // can be arriving at once.
  std::array<Site, 2> fences_without_puts;
  Site post_without_puts;
  HashMap<int, PeerSynchronization> ranks;
  bool has_asserted_lock = false;
  bool has_exclusive_lock = false;
};

Assertions& assertions_of(const Window& window) {
  return PerWindow<Assertions>::of(window);
}

STRICTMPI_RARE ShownCall call_of(const Window& window, int rank, Site site) {
  return remote_site(window.comm->members()[rank], site);
}

bool may_be_ordered_unseen(const VectorClock& clock) {
  return may_share_memory() || has_outside_input_since({}, clock);
}

[[gnu::noinline]] void check_lock(const Window& window, const WindowSignal& signal, const VectorClock& clock) {
  Assertions& state = assertions_of(window);
  const bool is_exclusive = signal.meaning == WindowSignal::Meaning::kLockExclusive;
  const bool is_asserted = (signal.assertions & kNoCheck) != 0;
  PeerSynchronization& locker = state.ranks[signal.sender_rank];
  locker.locks[is_exclusive] = {signal.site, is_asserted, {}};
  locker.holds_exclusive = is_exclusive;
  state.has_asserted_lock |= is_asserted;
  state.has_exclusive_lock |= is_exclusive;
  if (!state.has_asserted_lock || !state.has_exclusive_lock || may_be_ordered_unseen(clock)) return;

  for (const auto& [rank, other] : state.ranks) {
    for (const LockEpoch& other_lock : std::span(other.locks).last(is_exclusive ? 2 : 1)) {
      if (rank == signal.sender_rank || !Epochs::is_open(other_lock.site) || clock.includes(other_lock.unlocked))
        continue;
      if (!is_asserted && !other_lock.is_asserted) continue;
      ShownCall asserting = call_of(window, signal.sender_rank, signal.site);
      ShownCall contending = call_of(window, rank, other_lock.site);
      if (!is_asserted) std::swap(asserting, contending);
      return report_false_assertion("MPI_MODE_NOCHECK", asserting, phrase::is_contended(), role::kLocked, contending);
    }
  }
}

}  // namespace

void report_false_assertion(const char* assertion, const ShownCall& asserting, const std::string& reason,
                            const char* role, const ShownCall& evidence) {
  Problem problem = problem::WindowFalseAssertion{asserting.located("").function(), assertion, reason, {}};
  problem.places.clear();
  problem.show(role::kAsserted, asserting);
  problem.show(role, evidence);
  report(std::move(problem));
}

void assert_at_fence(const Window& window, unsigned assertions) {
  const Site site = (assertions & kNoPut) != 0 ? current_call().site : Site();
  assertions_of(window).fences_without_puts[(window.epochs.fences + 1) % 2] = site;
}

void assert_at_post(const Window& window, unsigned assertions) {
  assertions_of(window).post_without_puts = (assertions & kNoPut) != 0 ? current_call().site : Site();
}

void check_start_against_post(const Window& window, int rank, unsigned assertions) {
  const WindowSignal post = assertions_of(window).ranks[rank].last_post.value();
  const bool start_asserts = (assertions & kNoCheck) != 0;
  const bool post_asserts = (post.assertions & kNoCheck) != 0;
  if (!start_asserts && !post_asserts) return;
  const ShownCall posting = call_of(window, rank, post.site);
  if (!start_asserts) {
    report_false_assertion("MPI_MODE_NOCHECK", posting, phrase::not_both("MPI_Win_start"), role::kStarted,
                           current_call());
  } else if (!post_asserts) {
    report_false_assertion("MPI_MODE_NOCHECK", current_call(), phrase::not_both("MPI_Win_post"), role::kPosted,
                           posting);
  } else if (const VectorClock clock = share_clock();
             !clock.includes(post.clock_epoch) && !may_be_ordered_unseen(clock)) {
    report_false_assertion("MPI_MODE_NOCHECK", current_call(), phrase::post_not_before(), role::kPosted, posting);
  }
}

void check_against_assertions(const Window& window, const AccessFragment& fragment) {
  if (fragment.op == Builtin::kNoOp) return;
  const AccessInfo& info = fragment.info;
  if (info.epoch == EpochKind::kLock) return;
  const Assertions& state = assertions_of(window);
  const Site asserting =
      info.epoch == EpochKind::kFence ? state.fences_without_puts[info.fences % 2] : state.post_without_puts;
  if (!Epochs::is_open(asserting)) return;
  report_false_assertion("MPI_MODE_NOPUT", asserting, phrase::is_updated(), role::kWritten,
                         call_of(window, info.origin, info.site));
}

void check_against_assertions(const Window& window, const WindowSignal& signal, const VectorClock& clock) {
  using enum WindowSignal::Meaning;
  if (signal.meaning == kLockShared || signal.meaning == kLockExclusive) check_lock(window, signal, clock);
  if (signal.meaning == kPost) assertions_of(window).ranks[signal.sender_rank].last_post = signal;
  if (signal.meaning == kUnlock) {
    PeerSynchronization& locker = assertions_of(window).ranks[signal.sender_rank];
    locker.locks[locker.holds_exclusive].unlocked = signal.clock_epoch;
  }
}

void forget_assertions(const Window& window) {
  PerWindow<Assertions>::forget(window);
}

}  // namespace strictmpi::checks
