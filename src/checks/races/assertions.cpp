#include "checks/races/assertions.h"

#include <absl/container/flat_hash_map.h>

#include "checks/pending/checksum.h"
#include "checks/reports/reporter.h"
#include "checks/windows/per_window.h"
#include "generated/catalogue.h"
#include "runtime/ordering/strand.h"
#include "runtime/progress/introductions.h"
#include "runtime/windows/synchronization.h"

namespace strictmpi::checks {
namespace {

constexpr Count kBytesSummedPerEpoch = 1024;

// Counts those in all windows, since they can share memory.
Count remote_writes = 0;

struct LockEpoch {
  Site site;
  bool is_asserted = false;
  Moment unlocked;
};

struct RankDealings {
  // Its last shared lock on this rank, and its last exclusive one.
  std::array<LockEpoch, 2> locks;
  bool holds_exclusive = false;
  std::optional<WindowSignal> last_post;
};

struct StoreWatch {
  // Unknown where only the checksum shows it.
  Site store;
  std::optional<std::uint64_t> checksum;
  Count remote_writes_before = 0;
  std::optional<std::uint64_t> outside_writes_before;
};

struct Assertions {
  // A fence that has asserted MPI_MODE_NOPUT, by the parity of its number. Accesses of two epochs can be arriving.
  std::array<Site, 2> fences_without_puts;
  Site post_without_puts;
  std::optional<StoreWatch> stores;
  ChecksumBudget budget;
  absl::flat_hash_map<int, RankDealings> ranks;
  bool has_asserted_lock = false;
  bool has_exclusive_lock = false;
};

Assertions& assertions_of(const Window& window) {
  return PerWindow<Assertions>::of(window);
}

STRICTMPI_RARE Witness call_of(const Window& window, int rank, Site site) {
  return introduced(window.comm->members()[rank], site);
}

STRICTMPI_RARE void report_false(const char* assertion, const Witness& asserting, const std::string& reason,
                                 const char* role, const Witness& evidence) {
  Problem problem = problem::WindowFalseAssertion{asserting.located("").function(), assertion, reason, {}};
  problem.places.clear();
  problem.show(role::kAsserted, asserting);
  problem.show(role, evidence);
  report(std::move(problem));
}

std::uint64_t checksum_of_window(const Window& window) {
  return checksum_of(Buffer::of_bytes(pointer_to(window.base), window.own().size), true);
}

bool has_changed_by_itself(const Window& window, const StoreWatch& watch) {
  const bool can_compare = watch.checksum && watch.remote_writes_before == remote_writes && watch.outside_writes_before;
  // Another rank can begin to write while the sum is taken.
  return can_compare && watch.checksum != checksum_of_window(window) &&
         writes_from_outside() == watch.outside_writes_before;
}

void check_no_store(const Window& window, unsigned assertions) {
  if ((assertions & kNoStore) == 0) return;
  // This adds the stores that are still waiting.
  share_past();
  const std::optional<StoreWatch>& watch = assertions_of(window).stores;
  if (!watch) return;
  if (Epochs::is_open(watch->store) || has_changed_by_itself(window, *watch)) {
    report_false("MPI_MODE_NOSTORE", current_call(), phrase::has_stored(), role::kWritten, watch->store);
  }
}

[[gnu::noinline]] void check_lock(const Window& window, const WindowSignal& signal, const VectorClock& past) {
  Assertions& state = assertions_of(window);
  const bool is_exclusive = signal.meaning == WindowSignal::Meaning::kLockExclusive;
  const bool is_asserted = (signal.assertions & kNoCheck) != 0;
  RankDealings& locker = state.ranks[signal.sender_rank];
  locker.locks[is_exclusive] = {signal.site, is_asserted, {}};
  locker.holds_exclusive = is_exclusive;
  state.has_asserted_lock |= is_asserted;
  state.has_exclusive_lock |= is_exclusive;
  if (!state.has_asserted_lock || !state.has_exclusive_lock || has_shared_window()) return;

  for (const auto& [rank, other] : state.ranks) {
    for (const LockEpoch& rival : std::span(other.locks).last(is_exclusive ? 2 : 1)) {
      if (rank == signal.sender_rank || !Epochs::is_open(rival.site) || past.includes(rival.unlocked)) continue;
      if (!is_asserted && !rival.is_asserted) continue;
      Witness asserting = call_of(window, signal.sender_rank, signal.site);
      Witness contending = call_of(window, rank, rival.site);
      if (!is_asserted) std::swap(asserting, contending);
      return report_false("MPI_MODE_NOCHECK", asserting, phrase::is_contended(), role::kLocked, contending);
    }
  }
}

}  // namespace

void assert_at_fence(const Window& window, unsigned assertions) {
  check_no_store(window, assertions);
  const Site site = (assertions & kNoPut) != 0 ? current_call().site : Site();
  assertions_of(window).fences_without_puts[(window.epochs.fences + 1) % 2] = site;
}

void assert_at_post(const Window& window, unsigned assertions) {
  check_no_store(window, assertions);
  assertions_of(window).post_without_puts = (assertions & kNoPut) != 0 ? current_call().site : Site();
}

void check_start_against_post(const Window& window, int rank, unsigned assertions) {
  const WindowSignal post = assertions_of(window).ranks[rank].last_post.value();
  const bool start_asserts = (assertions & kNoCheck) != 0;
  const bool post_asserts = (post.assertions & kNoCheck) != 0;
  if (!start_asserts && !post_asserts) return;
  const Witness posting = call_of(window, rank, post.site);
  if (!start_asserts) {
    report_false("MPI_MODE_NOCHECK", posting, phrase::not_both("MPI_Win_start"), role::kStarted, current_call());
  } else if (!post_asserts) {
    report_false("MPI_MODE_NOCHECK", current_call(), phrase::not_both("MPI_Win_post"), role::kPosted, posting);
  } else if (!Strand::current().known().includes(post.moment) && !has_shared_window()) {
    report_false("MPI_MODE_NOCHECK", current_call(), phrase::post_not_before(), role::kPosted, posting);
  }
}

void watch_for_stores(const Window& window) {
  // Earlier stores must not be added later.
  share_past();
  Assertions& state = assertions_of(window);
  state.stores = {.store = {},
                  .checksum = std::nullopt,
                  .remote_writes_before = remote_writes,
                  .outside_writes_before = writes_from_outside()};
  // In a shared window, another rank could be storing for an epoch of its own.
  if (window.flavor != Flavor::kShared && may_take_checksums() &&
      state.budget.grants(window.own().size, kBytesSummedPerEpoch)) {
    state.stores->checksum = checksum_of_window(window);
  }
}

void stop_watching_for_stores(const Window& window) {
  assertions_of(window).stores.reset();
}

void note_store(const Window& window, Site site) {
  if (std::optional<StoreWatch>& watch = assertions_of(window).stores) watch->store = site;
}

void check_against_assertions(const Window& window, const AccessFragment& fragment) {
  if (fragment.op == Builtin::kNoOp) return;
  ++remote_writes;
  const AccessTerms& terms = fragment.terms;
  if (terms.epoch == EpochKind::kLock) return;
  const Assertions& state = assertions_of(window);
  const Site asserting =
      terms.epoch == EpochKind::kFence ? state.fences_without_puts[terms.fences % 2] : state.post_without_puts;
  if (!Epochs::is_open(asserting)) return;
  report_false("MPI_MODE_NOPUT", asserting, phrase::is_updated(), role::kWritten,
               call_of(window, terms.origin, terms.site));
}

void check_against_assertions(const Window& window, const WindowSignal& signal, const VectorClock& past) {
  using enum WindowSignal::Meaning;
  if (signal.meaning == kLockShared || signal.meaning == kLockExclusive) check_lock(window, signal, past);
  if (signal.meaning == kPost) assertions_of(window).ranks[signal.sender_rank].last_post = signal;
  if (signal.meaning == kUnlock) {
    RankDealings& locker = assertions_of(window).ranks[signal.sender_rank];
    locker.locks[locker.holds_exclusive].unlocked = signal.moment;
  }
}

void forget_assertions(const Window& window) {
  PerWindow<Assertions>::forget(window);
}

}  // namespace strictmpi::checks
