#include "runtime/windows/access_order.h"

#include <deque>
#include <limits>
#include <map>

#include "runtime/scheduler/scheduler.h"
#include "runtime/state/job.h"

namespace strictmpi {
namespace {

struct DeferredPacket {
  Turn turn;
  std::function<void()> handle;
};

// Keyed by the window and the origin. No queue is empty.
using DeferredPackets = std::map<std::pair<Context, int>, std::deque<DeferredPacket>>;

// The values of TraceEvent::detail. Operations follow.
enum AccessClass : std::uint32_t { kCommutesWithNothing, kSharedLock, kFirstOperation };

std::uint64_t key_of_target(const Window& window, int rank) {
  return hash_of(window.id(), rank);
}

bool has_turn(const Window& window, int origin) {
  if (!scheduler().is_following()) return true;
  const Decision decision = scheduler().decide(scheduler().next_access(window.number));
  return !decision.is_forced() || decision.values.front() == origin;
}

void note_turn_of(const Window& window, int origin) {
  if (is_tracing()) {
    const auto peer = static_cast<std::uint16_t>(origin);
    scheduler().trace({.type = EventType::kApply, .peer = peer, .key = key_of_target(window, window.rank())});
  }
  scheduler().note(scheduler().next_access(window.number), {&origin, 1}, {});
}

// Returns false if the packet has to wait.
bool try_to_handle(Context id, int origin, const DeferredPacket& packet) {
  const Window* window = packet.turn != Turn::kNone ? find_window(id) : nullptr;
  if (window != nullptr && !has_turn(*window, origin)) return false;
  if (window != nullptr && packet.turn == Turn::kAccess) note_turn_of(*window, origin);
  packet.handle();
  return true;
}

void trace_issue(Window& window, int rank, Interval bytes, std::uint32_t access_class) {
  if (!is_tracing() || !is_in_own_job(window.comm->members()[rank])) return;
  window.targets[rank].has_traced_access = true;
  // The site is traced first, since the event's detail is taken.
  scheduler().trace({.type = EventType::kDecision}, current_call().site);
  scheduler().trace({.type = EventType::kIssue,
                     .source = static_cast<std::int32_t>(bytes.begin),
                     .tag = static_cast<std::int32_t>(bytes.length()),
                     .detail = access_class,
                     .key = key_of_target(window, rank)});
}

}  // namespace

STRICTMPI_RARE void handle_in_order(Context window, Peer origin, Turn turn, std::function<void()> handle) {
  if (!is_in_own_job(origin)) return handle();
  auto& deferred = singleton<DeferredPackets>();
  const std::pair key(window, static_cast<int>(origin.index));
  DeferredPacket packet{turn, std::move(handle)};
  if (deferred.contains(key) || !try_to_handle(window, key.second, packet))
    return deferred[key].push_back(std::move(packet));
  handle_deferred_accesses();
}

STRICTMPI_RARE void note_turn(const Window& window, int rank) {
  const Peer origin = window.comm->members()[rank];
  if (is_in_own_job(origin)) note_turn_of(window, static_cast<int>(origin.index));
}

void handle_deferred_accesses() {
  auto& deferred = singleton<DeferredPackets>();
  for (auto each = deferred.begin(); each != deferred.end();) {
    auto& [key, queue] = *each;
    if (!try_to_handle(key.first, key.second, queue.front())) {
      ++each;
      continue;
    }
    queue.pop_front();
    if (queue.empty()) deferred.erase(each);
    each = deferred.begin();
  }
}

void trace_lock(Window& window, int rank, LockType type) {
  trace_issue(window, rank, {-1, 0}, type == LockType::kShared ? kSharedLock : kCommutesWithNothing);
}

void trace_atomic_access(const RemoteBuffer& target, Builtin op, bool fetches) {
  constexpr Count kLastTracedByte = std::numeric_limits<std::int32_t>::max();
  const Buffer& buffer = target.buffer;
  const bool is_located = buffer.is_contiguous() && buffer.start() + buffer.bytes() <= kLastTracedByte;
  const bool commutes = op == Builtin::kNoOp || (!fetches && op != Builtin::kReplace);
  trace_issue(target.window, target.rank,
              is_located ? Interval{buffer.start(), buffer.start() + buffer.bytes()} : Interval{0, kLastTracedByte},
              commutes ? kFirstOperation + static_cast<std::uint32_t>(op) : kCommutesWithNothing);
}

std::uint64_t key_of_own_accesses(const Window& window, int rank) {
  return is_tracing() ? hash_of(key_of_target(window, rank), job().self.index) : 0;
}

std::uint64_t key_of_signals(const Window& window, int rank, WindowSignal::Meaning meaning) {
  return is_tracing() ? hash_of(window.id(), rank, meaning) : 0;
}

}  // namespace strictmpi
