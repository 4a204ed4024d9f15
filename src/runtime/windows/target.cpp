// The target's side of RMA (one-sided communication): applies accesses, grants locks and handles the other signals. The
// code runs on whichever thread receives a packet, the service thread included, and always under the library's lock,
// which makes accumulates atomic. Where origins can apply their own, a lock in shared memory is needed too.

#include <algorithm>

#include "runtime/base/invariant.h"
#include "runtime/base/spin_lock.h"
#include "runtime/objects/observer.h"
#include "runtime/progress/clock_piggybacking.h"
#include "runtime/progress/engine.h"
#include "runtime/progress/fragmentation.h"
#include "runtime/progress/remote_sites.h"
#include "runtime/state/job.h"
#include "runtime/windows/access_order.h"
#include "runtime/windows/mapped_accesses.h"
#include "runtime/windows/synchronization.h"

namespace strictmpi {
namespace {

using enum WindowSignal::Meaning;
using Segments = std::span<const Segment>;

void gather(Address base, Segments segments, std::byte* to) {
  for (const Segment& segment : segments) {
    std::memcpy(to, pointer_to(base + segment.offset), segment.bytes);
    to += segment.bytes;
  }
}

void scatter(Address base, Segments segments, const std::byte* from) {
  for (const Segment& segment : segments) {
    std::memcpy(pointer_to(base + segment.offset), from, segment.bytes);
    from += segment.bytes;
  }
}

void grant(Window& window, LockQueue::Waiter waiter) {
  LockQueue& queue = window.lock_queue;
  if (is_scheduling()) note_turn(window, waiter.rank);
  ++queue.holders;
  queue.is_exclusive = waiter.type == LockType::kExclusive;
  send_signal(window, waiter.rank, {kGrant}, queue.is_exclusive ? queue.after_any : queue.after_exclusive);
}

bool can_grant(const LockQueue& queue, LockType type) {
  return queue.holders == 0 || (type == LockType::kShared && !queue.is_exclusive);
}

// Locks are granted first come, first served, so that readers who poll cannot starve a writer. But the holders of a
// shared lock may be waiting for the very rank that asks to join them, so a waiter that has sent kOvertake can pass
// those ahead of it.
[[gnu::noinline]] void grant_in_order(Window& window) {
  LockQueue& queue = window.lock_queue;
  for (auto waiter = queue.waiting.begin(); waiter != queue.waiting.end() && can_grant(queue, LockType::kShared);) {
    const bool has_turn = waiter == queue.waiting.begin() || waiter->may_overtake;
    if (has_turn && can_grant(queue, waiter->type)) {
      grant(window, *waiter);
      waiter = queue.waiting.erase(waiter);
    } else {
      ++waiter;
    }
  }
}

void let_overtake(Window& window, int rank) {
  for (LockQueue::Waiter& waiter : window.lock_queue.waiting) waiter.may_overtake |= waiter.rank == rank;
  grant_in_order(window);
}

void release_lock(Window& window, const VectorClock& holders_clock) {
  LockQueue& queue = window.lock_queue;
  STRICTMPI_CHECK(queue.holders > 0);
  --queue.holders;
  queue.after_any.add(holders_clock);
  if (queue.is_exclusive) queue.after_exclusive.add(holders_clock);
  grant_in_order(window);
}

}  // namespace

void apply_update(Address base, const AccessFragment& fragment, Segments segments, const std::byte* operands) {
  if (fragment.op == Builtin::kReplace && !fragment.compares) return scatter(base, segments, operands);

  const Count elements = fragment.bytes / fragment.operand.stride;
  if (!fragment.compares && segments.size() == 1) {
    return reduce_elements(fragment.op, fragment.operand, operands, pointer_to(base + segments[0].offset), elements);
  }
  std::array<std::byte, AccessFragment::kMaxBytes> current;
  gather(base, segments, current.data());
  if (!fragment.compares) {
    reduce_elements(fragment.op, fragment.operand, operands, current.data(), elements);
    scatter(base, segments, current.data());
  } else if (std::memcmp(current.data(), operands + fragment.bytes, fragment.bytes) == 0) {
    scatter(base, segments, operands);
  }
}

void send_signal(const Window& window, int rank, WindowSignal signal) {
  const Peer peer = window.comm->members()[rank];
  signal.window = window.id();
  signal.sender_rank = window.rank();
  signal.fences = window.epochs.fences;
  if (signal.site.function != nullptr) describe_site_to(peer, signal.site);
  if (signal.meaning == kPost || signal.meaning == kComplete) piggyback_releases(peer, log_position().releases);
  if (is_tracing() && (signal.meaning == kPost || signal.meaning == kComplete))
    trace_order(EventType::kRelease, key_of_signals(window, rank, signal.meaning));
  engine().outbox().send(peer, signal);
}

void send_signal(const Window& window, int rank, WindowSignal signal, const VectorClock& clock) {
  piggyback_clock(window.comm->members()[rank], clock);
  send_signal(window, rank, signal);
}

static void handle_access(Peer sender, const AccessFragment& fragment, Bytes data, const VectorClock& clock) {
  const Window* window = find_window(fragment.window);
  if (window == nullptr) return;
  const Segments segments(reinterpret_cast<const Segment*>(data.data()), fragment.segments);
  if (fragment.is_done && segments.front().bytes == 0) return;
  AccessReply reply{fragment, window->rank(), false, {}};

  // Only the target knows what is attached. For the other flavours, the origin has checked the range.
  if (window->flavor == Flavor::kDynamic) {
    for (const Segment& segment : segments) {
      if (window->has_attached(segment.offset, segment.bytes)) continue;
      reply.is_refused = true;
      reply.refused = segment;
      return engine().outbox().send(sender, reply);
    }
  }
  const VectorClock data_clock =
      fragment.info.is_observed ? observer().access_arrived(*window, {fragment, segments, clock}) : VectorClock();
  if (fragment.is_done) return;
  const bool needs_lock = window->allows_small_accesses && fragment.info.is_atomic;
  const ScopedSpinLock lock(needs_lock ? &own_slot().is_in_atomic_access : nullptr);
  auto update = [&] {
    if (fragment.op == Builtin::kNoOp) return;
    apply_update(window->base, fragment, segments, data.data() + segments.size_bytes());
    if (fragment.info.is_observed) observer().update_applied(*window, {fragment, segments, clock});
  };
  if (fragment.fetcher == 0) return update();

  if (window->allows_small_accesses && fragment.info.is_observed && fragment.info.epoch == EpochKind::kLock) {
    observer().describe_known_values(*window, {fragment, segments, clock}, data_clock, reply.known_values);
    reply.known_values.changes = count_value_changes(own_slot());
  }
  piggyback_clock(sender, data_clock);
  // The origin may access the memory directly as soon as it has the reply.
  engine().outbox().send(sender, reply, fragment.bytes, [&](std::byte* to) {
    gather(window->base, segments, to);
    update();
  });
}

static void handle_direct_access(Peer sender, const DirectAccess& direct, const VectorClock& clock) {
  using enum DirectReply::Result;
  const AccessFragment& fragment = direct.fragment;
  const Window* window = find_window(fragment.window);
  if (window == nullptr) return;
  // The origin then resends the access in fragments, which will be refused.
  if (window->flavor == Flavor::kDynamic && !window->has_attached(direct.segment.offset, direct.segment.bytes)) {
    return engine().outbox().send(sender, DirectReply{direct.access, kUnreadable});
  }
  const VectorClock data_clock =
      observer().access_arrived(*window, {fragment, {&direct.segment, 1}, clock, direct.data == 0});
  const Address memory = window->base + direct.segment.offset;
  if (fragment.fetcher != 0) {
    piggyback_clock(sender, data_clock);
    return engine().outbox().send(sender, DirectReply{direct.access, kReadable, memory});
  }
  const RemoteRead read{direct.data, pointer_to(memory), fragment.bytes};
  const bool is_done = direct.data == 0 || engine().transport().read(sender, {&read, 1});
  engine().outbox().send(sender, DirectReply{direct.access, is_done ? kDone : kUnreadable});
}

static void handle_signal(const WindowSignal& signal, const VectorClock& clock, const VectorClock& releases) {
  Window* window = find_window(signal.window);
  if (window == nullptr) return;
  const int rank = signal.sender_rank;
  const bool is_asserted = (signal.assertions & kNoCheck) != 0;
  observer().signal_arrived(*window, signal, clock);
  switch (signal.meaning) {
    case kLockShared:
    case kLockExclusive:
      if (is_asserted) return;
      window->lock_queue.waiting.push_back(
          {rank, signal.meaning == kLockShared ? LockType::kShared : LockType::kExclusive});
      return grant_in_order(*window);
    case kOvertake:
      return let_overtake(*window, rank);
    case kUnlock:
      if (!is_asserted) release_lock(*window, clock);
      [[fallthrough]];
    case kFlush:
      return send_signal(*window, rank, {kFlushed, signal.accesses});
    case kFlushNotice:
      return;
    case kGrant:
      window->targets[rank].is_lock_granted = true;
      window->targets[rank].acquired_clock.add(clock);
      return;
    case kFlushed:
      window->targets[rank].flushed = signal.accesses;
      return;
    case kPost:
      ++window->targets[rank].posts;
      window->targets[rank].releases_before_post = releases;
      window->targets[rank].acquired_clock.add(clock);
      return;
    case kComplete:
      window->targets[rank].owes_completion = false;
      --window->owed_completions;
      window->targets[rank].releases_before_complete = releases;
      window->before_completions.add(clock);
      return;
  }
}

STRICTMPI_HOT void on_packet(Peer sender, const AccessFragment& fragment, Bytes data) {
  if (!is_scheduling()) return handle_access(sender, fragment, data, clock_from(sender));
  const Turn turn = fragment.info.is_atomic && fragment.position == 0 ? Turn::kAccess : Turn::kNone;
  handle_in_order(fragment.window, sender, turn,
                  [sender, fragment, copy = std::vector(data.begin(), data.end()), clock = clock_from(sender)] {
                    handle_access(sender, fragment, copy, clock);
                  });
}

void on_packet(Peer sender, const DirectAccess& direct, Bytes /*data*/) {
  auto handle = [sender, direct, clock = clock_from(sender)] { handle_direct_access(sender, direct, clock); };
  is_scheduling() ? handle_in_order(direct.fragment.window, sender, Turn::kNone, handle) : handle();
}

void on_packet(Peer sender, const SharedAccess& access, Bytes data) {
  const std::string clock = take_reassembled(sender, data);
  if (const Window* window = find_window(access.window))
    observer().shared_access_arrived(*window, access, VectorClock(std::as_bytes(std::span(clock))));
}

static Turn turn_of(const WindowSignal& signal) {
  const bool is_lock = signal.meaning == kLockShared || signal.meaning == kLockExclusive;
  return is_lock && (signal.assertions & kNoCheck) == 0 ? Turn::kLock : Turn::kNone;
}

STRICTMPI_HOT void on_packet(Peer sender, const WindowSignal& signal, Bytes /*data*/) {
  const bool is_from_target = signal.meaning == kGrant || signal.meaning == kFlushed || signal.meaning == kPost;
  if (!is_scheduling() || is_from_target) return handle_signal(signal, clock_from(sender), releases_from(sender));
  handle_in_order(signal.window, sender, turn_of(signal),
                  [signal, clock = clock_from(sender), releases = releases_from(sender)] {
                    handle_signal(signal, clock, releases);
                  });
}

}  // namespace strictmpi
