#include "runtime/windows/synchronization.h"

#include <algorithm>
#include <atomic>

#include "runtime/clocks/logical_thread.h"
#include "runtime/collectives/movement.h"
#include "runtime/config/timeouts.h"
#include "runtime/objects/observer.h"
#include "runtime/progress/engine.h"
#include "runtime/progress/flow_control.h"
#include "runtime/scheduler/scheduled_test.h"
#include "runtime/windows/access_order.h"
#include "runtime/windows/protocol.h"
#include "runtime/windows/small_accesses.h"

namespace strictmpi {
namespace {

using enum WindowSignal::Meaning;

RankRange everyone(const Window& window) {
  return {0, window.size()};
}

WaitForEdge edge_for(EdgeKind kind, const Window& window, int rank) {
  return {kind, window.comm.get(), RankRange::only(rank)};
}

Alternatives edges_of_start(const Window& window, const Members& targets) {
  WaitForEdges edges;
  for (const Peer peer : targets.peers()) {
    const int rank = window.comm->members().rank_of(peer);
    const Target& target = window.targets[rank];
    if (target.posts == 0 && !target.is_in_access_group) edges.push_back(edge_for(EdgeKind::kPost, window, rank));
  }
  return {edges};
}

Alternatives edges_of_exposure(const Window& window) {
  WaitForEdges edges;
  for (int rank = 0; rank < window.size(); ++rank) {
    if (window.targets[rank].owes_completion) edges.push_back(edge_for(EdgeKind::kComplete, window, rank));
  }
  return {edges};
}

void throw_if_access_refused(Window& window) {
  if (auto problem = std::exchange(window.refused_access, std::nullopt)) refuse(std::move(*problem));
}

// Returns a new clock epoch of the calling logical thread, which happens after all that the thread has done.
ClockEpoch mark_clock_epoch() {
  share_clock_with_ranks();
  return LogicalThread::current().tick();
}

void note_local_completion(Window& window, int rank) {
  VectorClock& acquired = window.targets[rank].acquired_clock;
  learn(acquired);
  // Every logical thread knows what the root has learnt.
  if (LogicalThread::forked == nullptr) acquired = {};
  if (window.targets[rank].has_traced_access) trace_order(EventType::kAcquire, key_of_own_accesses(window, rank));
  observer().accesses_completed(window, rank);
}

bool needs_flush(const Target& target) {
  return target.flushing != target.issued || target.has_small_accesses;
}

[[gnu::noinline]] void send_flushes(Window& window, RankRange ranks) {
  const VectorClock before = share_clock();
  const ClockEpoch clock_epoch = LogicalThread::current().tick();
  int only_rank = kUndefined;
  for (int rank = ranks.begin; rank < ranks.end; ++rank) {
    Target& target = window.targets[rank];
    if (!needs_flush(target)) continue;
    only_rank = only_rank == kUndefined ? rank : kProcNull;
    const bool needs_reply = std::exchange(target.flushing, target.issued) != target.issued;
    target.has_small_accesses = false;
    if (LogicalThread::forked != nullptr) target.flushes.add(clock_epoch);
    send_signal(window, rank, {needs_reply ? kFlush : kFlushNotice, target.issued, clock_epoch});
  }
  note_flush(window, only_rank, before);
}

// Packets keep their order, so the reply to a flush signal confirms all accesses that were sent before it. A notice
// has only to reach the target's inbox.
void confirm_accesses(Window& window, RankRange ranks) {
  if (std::any_of(window.targets.begin() + ranks.begin, window.targets.begin() + ranks.end, needs_flush))
    send_flushes(window, ranks);
  for (int rank = ranks.begin; rank < ranks.end; ++rank) {
    Target& target = window.targets[rank];
    const VectorClock flushes = target.flushes;
    engine().wait_until([&, needed = target.flushing] {
      const bool may_hold_notice =
          window.allows_small_accesses && engine().outbox().has_backlog(window.comm->members()[rank]);
      return target.flushed >= needed && !may_hold_notice;
    });
    learn(flushes);
  }
}

[[gnu::noinline]] STRICTMPI_HOT void complete_at_targets(Window& window, RankRange ranks) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  if (merge_repeat(window, ranks) && ranks.end == ranks.begin + 1)
    return observer().accesses_completed(window, ranks.begin);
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
    if (target.flushed < target.issued || target.has_small_accesses) target.acquired_clock.add(target.last_fetch);
    note_local_completion(window, rank);
  }
}

// A program may poll its own window with nothing but flushes, while other ranks need this one to handle their packets.
void poll_once() {
  engine().poll([] { return false; }, no_edges);
}

void flush(Window& window, RankRange ranks, void (*complete)(Window&, RankRange)) {
  complete(window, ranks);
  engine().progress();
  throw_if_access_refused(window);
}

void acquire(Window& window, int rank, LockType type, unsigned assertions) {
  const bool is_shared = type == LockType::kShared;
  if (is_scheduling() && (assertions & kNoCheck) == 0) {
    scheduler().begin_operation(true);
    trace_lock(window, rank, type);
  }
  Target& target = window.targets[rank];
  target.must_unlock = true;
  target.is_lock_shared = is_shared;
  target.is_lock_asserted = (assertions & kNoCheck) != 0;
  target.is_lock_granted = false;
  target.lock_type = type;
  send_signal(
      window, rank,
      {.meaning = is_shared ? kLockShared : kLockExclusive, .site = current_call().site, .assertions = assertions},
      share_clock());
  if (target.is_lock_asserted) return;

  auto is_granted = [&] { return target.is_lock_granted; };
  auto edges = [&] {
    return Alternatives{{edge_for(is_shared ? EdgeKind::kSharedLock : EdgeKind::kExclusiveLock, window, rank)}};
  };
  if (is_shared && !engine().wait_until(is_granted, edges, Clock::now() + timeout::kSharedLockOvertakes)) {
    send_signal(window, rank, {kOvertake});
  }
  engine().wait_until(is_granted, edges);
  learn(target.acquired_clock);
  trace_order(EventType::kAcquire, key_of_own_accesses(window, rank));
  trace_order(EventType::kAcquire, key_of_signals(window, rank, kLockExclusive));
  if (!is_shared) trace_order(EventType::kAcquire, key_of_signals(window, rank, kLockShared));
}

// Locks the targets one after the other, so that two ranks that lock all targets cannot deadlock.
void lock(Window& window, RankRange ranks, LockType type, unsigned assertions) {
  for (int rank = ranks.begin; rank < ranks.end; ++rank) acquire(window, rank, type, assertions);
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

void unlock(Window& window, RankRange ranks) {
  // No data may follow the signal that lets the next holder in.
  engine().wait_until([&] { return window.undecided_accesses == 0; });
  const ClockEpoch clock_epoch = mark_clock_epoch();
  for (int rank = ranks.begin; rank < ranks.end; ++rank) {
    Target& target = window.targets[rank];
    if (!std::exchange(target.must_unlock, false)) continue;
    // The unlock counts as an access, so that it is waited for. Otherwise the next holder could have to wait for a rank
    // that computes.
    target.flushing = ++target.issued;
    target.has_small_accesses = false;
    if (LogicalThread::forked != nullptr) target.flushes.add(clock_epoch);
    const unsigned assertions = target.is_lock_asserted ? kNoCheck : 0U;
    trace_order(EventType::kRelease,
                key_of_signals(window, rank, target.is_lock_shared ? kLockShared : kLockExclusive));
    send_signal(window, rank, {kUnlock, target.issued, clock_epoch, {}, assertions}, share_clock());
  }
  complete_at_targets(window, ranks);
}

// Logs a wait for the posts or completes of other ranks, for the replay without buffering.
void log_signals(Window& window, EdgeKind kind, Blocking blocking) {
  if (!are_releases_in_use) return;
  Dependencies dependencies;
  for (int rank = 0; rank < window.size(); ++rank) {
    Target& target = window.targets[rank];
    if (kind == EdgeKind::kPost && !target.is_in_access_group) continue;
    const VectorClock& after = kind == EdgeKind::kPost ? target.releases_before_post : target.releases_before_complete;
    if (!has_new_releases(after)) continue;
    const RankSet sender{static_cast<int>(window.comm->members()[rank].index)};
    dependencies.push_back(make_ref<Dependency>(kind, sender, window.id(), 0, current_call().site, after));
  }
  log_blocking_point(dependencies, blocking);
}

void end_exposure(Window& window, Blocking blocking) {
  log_signals(window, EdgeKind::kComplete, blocking);
  window.epochs.post = {};
  learn(window.before_completions);
  trace_order(EventType::kAcquire, key_of_signals(window, window.rank(), kComplete));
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
  const ClockEpoch clock_epoch = mark_clock_epoch();
  window.epochs.post = current_call().site;
  window.owed_completions = origins.size();
  for (const Peer origin : origins.peers()) {
    const int rank = window.comm->members().rank_of(origin);
    window.targets[rank].owes_completion = true;
    send_signal(window, rank, {kPost, 0, clock_epoch, window.epochs.post, assertions}, share_clock());
  }
}

void window_start(Window& window, const Members& targets, unsigned assertions) {
  window.epochs.start = current_call().site;
  window.epochs.forget_fence();
  for (const Peer peer : targets.peers()) {
    const int rank = window.comm->members().rank_of(peer);
    Target& target = window.targets[rank];
    engine().wait_until([&] { return target.posts > 0; }, [&] { return edges_of_start(window, targets); });
    --target.posts;
    target.is_in_access_group = true;
    observer().post_matched(window, rank, assertions);
  }
  log_signals(window, EdgeKind::kPost, Blocking::kCertain);
  trace_order(EventType::kAcquire, key_of_signals(window, window.rank(), kPost));
  for (const Peer peer : targets.peers()) learn(window.targets[window.comm->members().rank_of(peer)].acquired_clock);
}

void window_complete(Window& window) {
  complete_at_targets(window, everyone(window));
  for (int rank = 0; rank < window.size(); ++rank) {
    if (std::exchange(window.targets[rank].is_in_access_group, false))
      send_signal(window, rank, {kComplete}, share_clock());
  }
  window.epochs.start = {};
  throw_if_access_refused(window);
}

void window_wait(Window& window) {
  engine().wait_until([&] { return window.owed_completions == 0; }, [&] { return edges_of_exposure(window); });
  end_exposure(window, Blocking::kCertain);
}

bool window_test(Window& window) {
  auto has_all_completions = [&] { return window.owed_completions == 0; };
  auto edges = [&] { return edges_of_exposure(window); };
  const bool is_over = poll_as_scheduled(hash_of(window.number, kComplete), has_all_completions, edges, [] {});
  if (is_over) end_exposure(window, Blocking::kOptional);
  return is_over;
}

void window_lock(Window& window, LockType type, int rank, unsigned assertions) {
  if (rank == kProcNull) {
    ++window.epochs.locks_of_proc_null;
    return;
  }
  window.targets[rank].locked_at = current_call().site;
  ++window.epochs.locks;
  window.epochs.forget_fence();
  lock(window, RankRange::only(rank), type, assertions);
}

void window_unlock(Window& window, int rank) {
  if (rank == kProcNull) {
    if (window.epochs.locks_of_proc_null > 0) --window.epochs.locks_of_proc_null;
    return;
  }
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

STRICTMPI_HOT void window_flush(Window& window, int rank) {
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

void throttle_accesses() {
  if (!engine().outbox().empty()) poll_once();
  apply_flow_control();
}

void window_sync() {
  poll_once();
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

}  // namespace strictmpi
