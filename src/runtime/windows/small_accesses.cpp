#include "runtime/windows/small_accesses.h"

#include "runtime/datatypes/runs.h"
#include "runtime/progress/clock_piggybacking.h"
#include "runtime/progress/engine.h"
#include "runtime/progress/remote_sites.h"
#include "runtime/state/job.h"

namespace strictmpi {
namespace {

constexpr Count kLargestSmallPut = 4 << 10;
constexpr Count kLargestSmallGet = 256;
constexpr int kMostDirectFetchesOnSharedCore = 16;

int direct_fetches = 0;

struct LastAccess : ConstructedAtLoad {
  enum class State {
    kNone,
    // The access is the only one to its target that has not been flushed.
    kAlone,
    kFlushed,
    // The access has been repeated since the flush, and the target has no record of that.
    kRepeated,
  };

  State state = State::kNone;
  SmallAccess access = {};
  AccessInfo info = {};
  // The clock and the value of LogicalThread::shares at the access, or after its flush.
  VectorClock clock;
  std::uint64_t shares = 0;
  // The target's RankSlot::window_polls before the access.
  std::uint64_t polls = 0;
  // Ranks that read the published clock learn of a flush without any call of share().
  std::uint64_t clock_reads = 0;
  std::array<std::byte, kLargestSmallGet> fetched = {};
};

using State = LastAccess::State;

AccessFragment record_of(const SmallAccess& access, const AccessInfo& info) {
  return {.window = access.window->id(),
          .fetcher = access.is_put ? Cookie{0} : Cookie{1},
          .position = 0,
          .bytes = access.segment.bytes,
          .segments = 1,
          .info = info,
          .op = access.is_put ? Builtin::kReplace : Builtin::kNoOp,
          .operand = {},
          .compares = false,
          .is_done = true};
}

STRICTMPI_RARE void send_record_of_repeat() {
  auto& last = singleton<LastAccess>();
  last.state = State::kNone;
  LogicalThread::before_sharing_hook = nullptr;
  const Peer peer = last.access.window->comm->members()[last.access.rank];
  piggyback_clock(peer, last.clock);
  AccessFragment record = record_of(last.access, last.info);
  record.is_late = true;
  engine().outbox().send(peer, record, sizeof(Segment),
                         [&](std::byte* to) { std::memcpy(to, &last.access.segment, sizeof(Segment)); });
}

// Whether the current call is the last access again. That is a repeat if the clock is unchanged too.
bool is_like_last(const SmallAccess& access) {
  const auto& last = singleton<LastAccess>();
  const Site site = current_call().site;
  return last.state == State::kFlushed && last.access == access && last.info.site.stack == site.stack &&
         last.info.site.function == site.function && last.info.shares_memory == may_share_memory();
}

bool is_clock_unchanged() {
  const auto& last = singleton<LastAccess>();
  return last.shares == LogicalThread::shares && LogicalThread::root_would_share(last.clock);
}

void copy_to_target(Target& target, Segment segment, const std::byte* data) {
  const DirectWrite counted(*target.slot);
  // A rank has nothing to learn from its own store.
  ++target.known_values.changes;
  // The mirror comes first, since the target may react to the store by one of its own.
  if (target.mirror != nullptr) copy_run(target.mirror + segment.offset, data, segment.bytes);
  copy_run(target.memory + segment.offset, data, segment.bytes);
}

void hold_back_record(Target& target) {
  auto& last = singleton<LastAccess>();
  last.state = State::kRepeated;
  last.info.number = number_access();
  if (!last.access.is_put) target.last_fetch = epoch_of_fetch(last.info.number);
  target.has_small_accesses = true;
  LogicalThread::before_sharing_hook = send_record_of_repeat;
}

[[gnu::noinline]] STRICTMPI_HOT bool try_to_store_with_record(const SmallAccess& put, const std::byte* data) {
  const AccessInfo info = access_info_of(*put.window, false);
  const VectorClock clock = share_clock();
  note_recorded(put, info, clock);
  const Peer peer = put.window->comm->members()[put.rank];
  describe_site_to(peer, info.site);
  piggyback_clock(peer, clock);
  Target& target = put.window->targets[put.rank];
  bool is_stored = false;
  // The fetches can be counted only once the room is claimed. A record without bytes stands for nothing.
  auto store_and_describe = [&](std::byte* to) {
    is_stored = target.slot->pending_fetches == 0;
    const Segment stored = is_stored ? put.segment : Segment{};
    std::memcpy(to, &stored, sizeof stored);
    if (is_stored) store_in_target(target, put.segment, data, clock);
  };
  if (target.slot->pending_fetches == 0)
    engine().outbox().send_unless_full(peer, record_of(put, info), sizeof(Segment), store_and_describe);
  target.has_small_accesses |= is_stored;
  return is_stored;
}

bool try_to_store(const SmallAccess& put, const std::byte* data) {
  Target& target = put.window->targets[put.rank];
  const bool is_repeat =
      is_like_last(put) && singleton<LastAccess>().polls == target.slot->window_polls && is_clock_unchanged();
  if (!is_repeat) return try_to_store_with_record(put, data);
  copy_to_target(target, put.segment, data);
  hold_back_record(target);
  return true;
}

bool try_to_load(const SmallAccess& get, std::byte* data) {
  if (!is_like_last(get) || !is_clock_unchanged() || !may_fetch_directly()) return false;
  Target& target = get.window->targets[get.rank];
  const std::byte* const fetched = singleton<LastAccess>().fetched.data();
  if (std::memcmp(target.memory + get.segment.offset, fetched, get.segment.bytes) != 0) return false;
  copy_run(data, fetched, get.segment.bytes);
  hold_back_record(target);
  return true;
}

}  // namespace

bool is_mapped_under_lock(const RemoteBuffer& target) {
  Window& window = target.window;
  return window.allows_small_accesses && window.epochs.is_passive() && target.rank != kProcNull &&
         target.rank != window.rank() && window.map_target(target.rank) != nullptr;
}

void store_in_target(Target& target, Segment segment, const std::byte* data, const VectorClock& clock) {
  add_to_published(target.slot->published_clock, clock);
  copy_to_target(target, segment, data);
}

bool may_fetch_directly() {
  return !engine().shares_cores() || ++direct_fetches <= kMostDirectFetchesOnSharedCore;
}

void note_sent_fetch() {
  direct_fetches = 0;
}

std::optional<SmallAccess> as_small_access(const Buffer& local, const RemoteBuffer& target, bool is_put) {
  Window& window = target.window;
  const Count bytes = is_put ? local.bytes() : target.buffer.bytes();
  const bool is_small = bytes > 0 && bytes <= (is_put ? kLargestSmallPut : kLargestSmallGet) && local.is_contiguous() &&
                        target.buffer.is_contiguous();
  if (!is_small || !is_mapped_under_lock(target)) return std::nullopt;
  return SmallAccess{
      &window, target.rank, {target.buffer.address + target.buffer.layout->first_offset(), bytes}, is_put};
}

STRICTMPI_HOT bool try_small_access(const Buffer& local, const RemoteBuffer& target, bool is_put) {
  const std::optional<SmallAccess> access = as_small_access(local, target, is_put);
  if (!access) return false;
  std::byte* const data = pointer_to<std::byte>(local.address + local.layout->first_offset());
  return is_put ? try_to_store(*access, data) : try_to_load(*access, data);
}

void note_recorded(const SmallAccess& access, const AccessInfo& info, const VectorClock& clock) {
  const Target& target = access.window->targets[access.rank];
  const bool is_alone = target.issued == target.flushed && !target.has_small_accesses;
  auto& last = singleton<LastAccess>();
  last.state = is_alone && LogicalThread::forked == nullptr ? State::kAlone : State::kNone;
  last.access = access;
  last.info = info;
  last.polls = target.slot->window_polls;
  last.clock_reads = LogicalThread::publisher.count_reads();
  last.clock = clock;
  last.shares = LogicalThread::shares;
}

void note_fetched(Count number, Bytes data) {
  auto& last = singleton<LastAccess>();
  if (last.state != State::kNone && last.info.number == number)
    std::copy_n(data.data(), data.size(), last.fetched.data());
}

bool merge_repeat(Window& window, RankRange ranks) {
  auto& last = singleton<LastAccess>();
  if (last.state != State::kRepeated || last.access.window != &window || !ranks.contains(last.access.rank))
    return false;
  if (LogicalThread::forked != nullptr || last.clock_reads != LogicalThread::publisher.count_reads()) return false;
  last.state = State::kFlushed;
  window.targets[last.access.rank].has_small_accesses = false;
  LogicalThread::before_sharing_hook = nullptr;
  return true;
}

void note_flush(const Window& window, int only_rank, const VectorClock& before) {
  auto& last = singleton<LastAccess>();
  // The tick then stands for nothing but the access, so a repeat would tell the target nothing new.
  const bool flushes_only_last = last.state == State::kAlone && last.access.window == &window &&
                                 last.access.rank == only_rank && last.shares + 1 == LogicalThread::shares &&
                                 last.clock.is_copy_of(before);
  last.state = flushes_only_last && LogicalThread::forked == nullptr ? State::kFlushed : State::kNone;
  last.clock = last.state == State::kFlushed ? LogicalThread::root().known() : VectorClock();
  last.shares = LogicalThread::shares;
}

void note_window_polled() {
  if (small_puts.begun != nullptr) ++own_slot().window_polls;
}

void expect_small_puts(int windows) {
  static int expecting = 0;
  expecting += windows;
  small_puts.begun = expecting > 0 ? &own_slot().outside_writes_begun : nullptr;
}

[[gnu::noinline]] void take_new_records() {
  RankSlot& slot = own_slot();
  small_puts.seen = slot.outside_writes_begun;
  engine().receive_until([&slot, end = slot.inbox.tail()] { return slot.inbox.head() >= end; });
}

}  // namespace strictmpi
