#include "runtime/windows/synchronization.h"

#include <algorithm>
#include <atomic>

#include "runtime/collectives/movement.h"
#include "runtime/objects/observer.h"
#include "runtime/ordering/strand.h"
#include "runtime/progress/engine.h"
#include "runtime/progress/pacing.h"
#include "runtime/windows/protocol.h"

namespace strictmpi {
namespace {

using enum WindowSignal::Meaning;

constexpr std::chrono::milliseconds kPatienceBehindWriters{50};

RankRange everyone(const Window& window) {
  return {0, window.size()};
}

Need need_of(NeedKind kind, const Window& window, int rank) {
  return {kind, window.comm.get(), RankRange::only(rank)};
}

Alternatives needs_of_start(const Window& window, const Members& targets) {
  Needs needs;
  for (const Peer peer : targets.peers()) {
    const int rank = window.comm->members().rank_of(peer);
    const Target& target = window.targets[rank];
    if (target.posts == 0 && !target.is_in_access_group) needs.push_back(need_of(NeedKind::kPost, window, rank));
  }
  return {needs};
}

Alternatives needs_of_exposure(const Window& window) {
  Needs needs;
  for (int rank = 0; rank < window.size(); ++rank) {
    if (window.targets[rank].owes_completion) needs.push_back(need_of(NeedKind::kComplete, window, rank));
  }
  return {needs};
}

void throw_if_access_refused(Window& window) {
  if (auto problem = std::exchange(window.refused_access, std::nullopt)) refuse(std::move(*problem));
}

// An event of the calling thread's, after all that it has done.
Moment mark_moment() {
  share_past();
  return Strand::current().tick();
}

void note_local_completion(Window& window, int rank) {
  learn(window.targets[rank].heard);
  observer().accesses_completed(window, rank);
}

// Packets keep their order, so the answer to a signal confirms all that was sent before it.
void confirm_accesses(Window& window, RankRange ranks) {
  Moment moment;
  for (int rank = ranks.begin; rank < ranks.end; ++rank) {
    Target& target = window.targets[rank];
    if (std::exchange(target.flushing, target.issued) == target.issued) continue;
    if (!moment.has_happened()) moment = mark_moment();
    if (Strand::apart != nullptr) target.flushes.add(moment);
    send_signal(window, rank, {kFlush, target.issued, moment});
  }
  for (int rank = ranks.begin; rank < ranks.end; ++rank) {
    Target& target = window.targets[rank];
    const VectorClock flushes = target.flushes;
    engine().wait_until([&target, needed = target.flushing] { return target.flushed >= needed; });
    learn(flushes);
  }
}

[[gnu::noinline]] STRICTMPI_HOT void complete_at_targets(Window& window, RankRange ranks) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  Count resent = 0;
  do {
    resent = window.resent_accesses;
    confirm_accesses(window, ranks);
  } while (resent != window.resent_accesses);
  for (int rank = ranks.begin; rank < ranks.end; ++rank) note_local_completion(window, rank);
}

void complete_at_origin(Window& window, RankRange ranks) {
  for (int rank = ranks.begin; rank < ranks.end; ++rank) {
    Target& target = window.targets[rank];
    engine().wait_until([&] { return target.unfinished == 0; });
    if (target.flushed < target.issued) target.heard.add(target.last_fetch);
    note_local_completion(window, rank);
  }
}

// A program may poll its own window with nothing but flushes, while others need this rank to take their packets.
void keep_others_going() {
  engine().poll([] { return false; }, needs_nothing);
}

void flush(Window& window, RankRange ranks, void (*complete)(Window&, RankRange)) {
  complete(window, ranks);
  engine().progress();
  throw_if_access_refused(window);
}

void acquire(Window& window, int rank, LockType type, unsigned assertions) {
  const bool is_shared = type == LockType::kShared;
  Target& target = window.targets[rank];
  target.must_unlock = true;
  target.is_lock_asserted = (assertions & kNoCheck) != 0;
  target.is_lock_granted = false;
  target.lock_type = type;
  send_signal(
      window, rank,
      {.meaning = is_shared ? kLockShared : kLockExclusive, .site = current_call().site, .assertions = assertions},
      share_past());
  if (target.is_lock_asserted) return;

  auto is_granted = [&] { return target.is_lock_granted; };
  auto needs = [&] {
    return Alternatives{{need_of(is_shared ? NeedKind::kSharedLock : NeedKind::kExclusiveLock, window, rank)}};
  };
  if (is_shared && !engine().wait_until(is_granted, needs, Clock::now() + kPatienceBehindWriters)) {
    send_signal(window, rank, {kInsist});
  }
  engine().wait_until(is_granted, needs);
  learn(target.heard);
}

// One rank after the other, so that two that lock all cannot hold each other up.
void lock(Window& window, RankRange ranks, LockType type, unsigned assertions) {
  for (int rank = ranks.begin; rank < ranks.end; ++rank) acquire(window, rank, type, assertions);
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

void unlock(Window& window, RankRange ranks) {
  // No data may follow the signal that lets the next holder in.
  engine().wait_until([&] { return window.undecided_accesses == 0; });
  const Moment moment = mark_moment();
  for (int rank = ranks.begin; rank < ranks.end; ++rank) {
    Target& target = window.targets[rank];
    if (!std::exchange(target.must_unlock, false)) continue;
    // It counts as an access, so that it is waited for and the next holder need not wait for a rank that computes.
    target.flushing = ++target.issued;
    if (Strand::apart != nullptr) target.flushes.add(moment);
    const unsigned assertions = target.is_lock_asserted ? kNoCheck : 0U;
    send_signal(window, rank, {kUnlock, target.issued, moment, {}, assertions}, share_past());
  }
  complete_at_targets(window, ranks);
}

void end_exposure(Window& window) {
  window.epochs.post = {};
  learn(window.before_completions);
}

}  // namespace

void window_fence(Window& window, unsigned assertions) {
  complete_at_targets(window, everyone(window));
  const auto for_all_or_none = static_cast<int>(assertions & (kNoPrecede | kNoSucceed));
  run(barrier_on({.comm = *window.comm, .setting = {"assert", for_all_or_none}})).throw_if_failed();
  ++window.epochs.fences;
  window.epochs.forget_fence();
  ((assertions & kNoSucceed) != 0 ? window.epochs.closing_fence : window.epochs.fence) = current_call().site;
  window.epochs.fence_access = {};
  throw_if_access_refused(window);
}

void window_post(Window& window, const Members& origins, unsigned assertions) {
  const Moment moment = mark_moment();
  window.epochs.post = current_call().site;
  window.owed_completions = origins.size();
  for (const Peer origin : origins.peers()) {
    const int rank = window.comm->members().rank_of(origin);
    window.targets[rank].owes_completion = true;
    send_signal(window, rank, {kPost, 0, moment, window.epochs.post, assertions}, share_past());
  }
}

void window_start(Window& window, const Members& targets, unsigned assertions) {
  window.epochs.start = current_call().site;
  window.epochs.forget_fence();
  for (const Peer peer : targets.peers()) {
    const int rank = window.comm->members().rank_of(peer);
    Target& target = window.targets[rank];
    engine().wait_until([&] { return target.posts > 0; }, [&] { return needs_of_start(window, targets); });
    --target.posts;
    target.is_in_access_group = true;
    observer().post_matched(window, rank, assertions);
  }
  for (const Peer peer : targets.peers()) learn(window.targets[window.comm->members().rank_of(peer)].heard);
}

void window_complete(Window& window) {
  complete_at_targets(window, everyone(window));
  for (int rank = 0; rank < window.size(); ++rank) {
    if (std::exchange(window.targets[rank].is_in_access_group, false))
      send_signal(window, rank, {kComplete}, share_past());
  }
  window.epochs.start = {};
  throw_if_access_refused(window);
}

void window_wait(Window& window) {
  engine().wait_until([&] { return window.owed_completions == 0; }, [&] { return needs_of_exposure(window); });
  end_exposure(window);
}

bool window_test(Window& window) {
  const bool is_over =
      engine().poll([&] { return window.owed_completions == 0; }, [&] { return needs_of_exposure(window); });
  if (is_over) end_exposure(window);
  return is_over;
}

void window_lock(Window& window, LockType type, int rank, unsigned assertions) {
  if (rank == kProcNull) return;
  window.targets[rank].locked_at = current_call().site;
  ++window.epochs.locks;
  window.epochs.forget_fence();
  lock(window, RankRange::only(rank), type, assertions);
}

void window_unlock(Window& window, int rank) {
  if (rank == kProcNull) return;
  unlock(window, RankRange::only(rank));
  window.targets[rank].locked_at = {};
  --window.epochs.locks;
  throw_if_access_refused(window);
}

void window_lock_all(Window& window, unsigned assertions) {
  window.epochs.lock_all = current_call().site;
  window.epochs.forget_fence();
  lock(window, everyone(window), LockType::kShared, assertions);
}

void window_unlock_all(Window& window) {
  unlock(window, everyone(window));
  window.epochs.lock_all = {};
  throw_if_access_refused(window);
}

void window_flush(Window& window, int rank) {
  flush(window, RankRange::only(rank), complete_at_targets);
}

void window_flush_all(Window& window) {
  flush(window, everyone(window), complete_at_targets);
}

void window_flush_local(Window& window, int rank) {
  flush(window, RankRange::only(rank), complete_at_origin);
}

void window_flush_local_all(Window& window) {
  flush(window, everyone(window), complete_at_origin);
}

void drain_accesses() {
  if (!engine().outbox().empty()) keep_others_going();
  keep_pace();
}

void window_sync() {
  keep_others_going();
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

}  // namespace strictmpi
