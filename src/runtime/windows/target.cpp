// The target's side of one-sided communication. It runs wherever a packet is taken, the service thread included,
// and always under the library's lock, which is what makes accumulates atomic.

#include <algorithm>

#include "runtime/objects/observer.h"
#include "runtime/ordering/carriage.h"
#include "runtime/progress/engine.h"
#include "runtime/progress/introductions.h"
#include "runtime/windows/protocol.h"
#include "runtime/windows/synchronization.h"

namespace strictmpi {
namespace {

using enum WindowSignal::Meaning;
using Segments = std::span<const Segment>;

void gather(const Window& window, Segments segments, std::byte* to) {
  for (const Segment& segment : segments) {
    std::memcpy(to, pointer_to(window.base + segment.offset), segment.bytes);
    to += segment.bytes;
  }
}

void scatter(const Window& window, Segments segments, const std::byte* from) {
  for (const Segment& segment : segments) {
    std::memcpy(pointer_to(window.base + segment.offset), from, segment.bytes);
    from += segment.bytes;
  }
}

void update(const Window& window, const AccessFragment& fragment, Segments segments, const std::byte* origin) {
  if (fragment.op == Builtin::kReplace && !fragment.compares) return scatter(window, segments, origin);

  const Count elements = fragment.bytes / fragment.operand.stride;
  if (!fragment.compares && segments.size() == 1) {
    return reduce_elements(fragment.op, fragment.operand, origin, pointer_to(window.base + segments[0].offset),
                           elements);
  }
  std::array<std::byte, AccessFragment::kMaxBytes> current;
  gather(window, segments, current.data());
  if (!fragment.compares) {
    reduce_elements(fragment.op, fragment.operand, origin, current.data(), elements);
    scatter(window, segments, current.data());
  } else if (std::memcmp(current.data(), origin + fragment.bytes, fragment.bytes) == 0) {
    scatter(window, segments, origin);
  }
}

void grant(Window& window, LockQueue::Claim claim) {
  LockQueue& queue = window.lock_queue;
  ++queue.holders;
  queue.is_exclusive = claim.type == LockType::kExclusive;
  send_signal(window, claim.rank, {kGrant}, queue.is_exclusive ? queue.after_any : queue.after_exclusive);
}

bool can_grant(const LockQueue& queue, LockType type) {
  return queue.holders == 0 || (type == LockType::kShared && !queue.is_exclusive);
}

// First come, first served, so that readers who poll cannot starve a writer. But the holders of a shared lock may be
// waiting for the very rank that asks to join them, so one that has insisted overtakes.
[[gnu::noinline]] void grant_in_order(Window& window) {
  LockQueue& queue = window.lock_queue;
  for (auto claim = queue.waiting.begin(); claim != queue.waiting.end() && can_grant(queue, LockType::kShared);) {
    const bool has_turn = claim == queue.waiting.begin() || claim->may_overtake;
    if (has_turn && can_grant(queue, claim->type)) {
      grant(window, *claim);
      claim = queue.waiting.erase(claim);
    } else {
      ++claim;
    }
  }
}

void let_overtake(Window& window, int rank) {
  for (LockQueue::Claim& claim : window.lock_queue.waiting) claim.may_overtake |= claim.rank == rank;
  grant_in_order(window);
}

void take_back_lock(Window& window, const VectorClock& holders_past) {
  LockQueue& queue = window.lock_queue;
  --queue.holders;
  queue.after_any.add(holders_past);
  if (queue.is_exclusive) queue.after_exclusive.add(holders_past);
  grant_in_order(window);
}

}  // namespace

void send_signal(const Window& window, int rank, WindowSignal signal) {
  const Peer peer = window.comm->members()[rank];
  signal.window = window.id();
  signal.sender_rank = window.rank();
  if (signal.site.function != nullptr) introduce(peer, signal.site);
  engine().outbox().send(peer, signal);
}

void send_signal(const Window& window, int rank, WindowSignal signal, const VectorClock& past) {
  send_ahead(window.comm->members()[rank], past);
  send_signal(window, rank, signal);
}

STRICTMPI_HOT void on_packet(Peer sender, const AccessFragment& fragment, Bytes data) {
  const Window* window = find_window(fragment.window);
  if (window == nullptr) return;
  const Segments segments(reinterpret_cast<const Segment*>(data.data()), fragment.segments);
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
  const VectorClock behind_data = fragment.terms.is_programs
                                      ? observer().access_arrived(*window, {fragment, segments, clock_from(sender)})
                                      : VectorClock();
  if (fragment.fetcher != 0) {
    send_ahead(sender, behind_data);
    engine().outbox().send(sender, reply, fragment.bytes, [&](std::byte* to) { gather(*window, segments, to); });
  }
  if (fragment.op != Builtin::kNoOp) update(*window, fragment, segments, data.data() + segments.size_bytes());
}

void on_packet(Peer sender, const DirectAccess& direct, Bytes /*data*/) {
  using enum DirectReply::Result;
  const AccessFragment& fragment = direct.fragment;
  const Window* window = find_window(fragment.window);
  if (window == nullptr) return;
  // Its fragments will be refused.
  if (window->flavor == Flavor::kDynamic && !window->has_attached(direct.segment.offset, direct.segment.bytes)) {
    return engine().outbox().send(sender, DirectReply{direct.access, kUnreadable});
  }
  const VectorClock behind_data =
      observer().access_arrived(*window, {fragment, {&direct.segment, 1}, clock_from(sender)});
  const Address memory = window->base + direct.segment.offset;
  if (fragment.fetcher != 0) {
    send_ahead(sender, behind_data);
    return engine().outbox().send(sender, DirectReply{direct.access, kReadable, memory});
  }
  const RemoteRead read{direct.data, pointer_to(memory), fragment.bytes};
  const bool is_done = direct.data == 0 || engine().transport().read(sender, {&read, 1});
  engine().outbox().send(sender, DirectReply{direct.access, is_done ? kDone : kUnreadable});
}

STRICTMPI_HOT void on_packet(Peer sender, const WindowSignal& signal, Bytes /*data*/) {
  Window* window = find_window(signal.window);
  if (window == nullptr) return;
  const int rank = signal.sender_rank;
  const VectorClock past = clock_from(sender);
  const bool is_asserted = (signal.assertions & kNoCheck) != 0;
  observer().signal_arrived(*window, signal, past);
  switch (signal.meaning) {
    case kLockShared:
    case kLockExclusive:
      if (is_asserted) return;
      window->lock_queue.waiting.push_back(
          {rank, signal.meaning == kLockShared ? LockType::kShared : LockType::kExclusive});
      return grant_in_order(*window);
    case kInsist:
      return let_overtake(*window, rank);
    case kUnlock:
      if (!is_asserted) take_back_lock(*window, past);
      [[fallthrough]];
    case kFlush:
      return send_signal(*window, rank, {kFlushed, signal.accesses});
    case kGrant:
      window->targets[rank].is_lock_granted = true;
      window->targets[rank].heard.add(past);
      return;
    case kFlushed:
      window->targets[rank].flushed = signal.accesses;
      return;
    case kPost:
      ++window->targets[rank].posts;
      window->targets[rank].heard.add(past);
      return;
    case kComplete:
      window->targets[rank].owes_completion = false;
      --window->owed_completions;
      window->before_completions.add(past);
      return;
  }
}

}  // namespace strictmpi
