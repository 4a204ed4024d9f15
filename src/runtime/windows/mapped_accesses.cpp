#include "runtime/windows/mapped_accesses.h"

#include "runtime/base/hash.h"
#include "runtime/base/spin_lock.h"
#include "runtime/progress/engine.h"
#include "runtime/state/job.h"
#include "runtime/windows/small_accesses.h"

namespace strictmpi {
namespace {

bool knows_values(const Target& target, const MappedAccess& fetch) {
  const KnownValues& known = target.known_values;
  const Segment segment = fetch.segment;
  if (segment.offset < known.bytes.begin || known.bytes.end < segment.offset + segment.bytes) return false;
  if (fetch.fragment.info.is_atomic && !known.covers_atomics) return false;
  // The clock that came with the last reply is learnt only when that fetch is completed.
  return known.changes == count_value_changes(*target.slot) && fetch.clock.includes(target.acquired_clock);
}

// Returns nullopt if only the target can tell.
std::optional<VectorClock> clock_to_learn(Target& target, const MappedAccess& access) {
  if (access.fragment.fetcher == 0 || knows_values(target, access)) return VectorClock();
  // A window with a mirror has a clock for each value, and the target's whole clock would hide races.
  if (target.mirror != nullptr) return std::nullopt;
  return target.published_clock.read(target.slot->published_clock);
}

// The target's own stores have no clock until it has found them.
bool has_unseen_store(const Target& target, Segment segment) {
  if (target.mirror == nullptr || !target.known_values.needs_mirror) return false;
  const Count block = target.known_values.block_bytes;
  const Count begin = segment.offset - segment.offset % block;
  const Count end = std::min(round_up(segment.offset + segment.bytes, block), target.exposure.size);
  return std::memcmp(target.mirror + begin, target.memory + begin, end - begin) != 0;
}

// A program that keeps fetching the same value waits for another rank, which may need this rank's core.
bool is_polling(Target& target, const MappedAccess& access) {
  if (access.fragment.fetcher == 0 || !access.fragment.info.is_atomic) return false;
  const std::string_view value(reinterpret_cast<const char*>(access.fetched), access.segment.bytes);
  const std::uint64_t digest = hash_of_text(value) + access.segment.offset;
  return std::exchange(target.last_atomic_fetch, digest) == digest;
}

// A fetch that is under way would see the update without its record.
bool must_wait_for_fetches(const Target& target, const MappedAccess& access) {
  return access.fragment.op != Builtin::kNoOp && target.slot->pending_fetches != 0;
}

void update(Target& target, const MappedAccess& access) {
  std::array<std::byte, kLargestMappedAccess> updated;
  copy_run(updated.data(), access.fetched, access.segment.bytes);
  const Segment whole{0, access.segment.bytes};
  apply_update(address_of(updated.data()), access.fragment, {&whole, 1}, access.operands);
  store_in_target(target, access.segment, updated.data(), access.clock);
}

std::optional<VectorClock> try_to_apply(Target& target, const MappedAccess& access) {
  copy_run(access.fetched, target.memory + access.segment.offset, access.segment.bytes);
  if (has_unseen_store(target, access.segment)) return std::nullopt;
  // Whoever has changed the value has counted that, or published its clock, first.
  std::atomic_thread_fence(std::memory_order_acquire);
  std::optional<VectorClock> learnt = clock_to_learn(target, access);
  if (!learnt || must_wait_for_fetches(target, access) || is_polling(target, access)) return std::nullopt;
  if (access.fragment.op != Builtin::kNoOp) update(target, access);
  return learnt;
}

}  // namespace

std::optional<VectorClock> try_mapped_access(Window& window, int rank, const MappedAccess& access) {
  Target& target = window.targets[rank];
  // An earlier access that is still on its way has to come first.
  if (target.issued != std::max(target.flushed, target.answered)) return std::nullopt;
  if (LogicalThread::forked != nullptr || (access.fragment.fetcher != 0 && !may_fetch_directly())) return std::nullopt;
  // These tests are repeated once the record has its room. Here they save that room.
  if (must_wait_for_fetches(target, access) || !clock_to_learn(target, access)) return std::nullopt;

  AccessFragment record = access.fragment;
  record.is_done = true;
  std::optional<VectorClock> learnt;
  auto apply_and_describe = [&](std::byte* to) {
    learnt = try_to_apply(target, access);
    const Segment accessed = learnt ? access.segment : Segment{};
    std::memcpy(to, &accessed, sizeof accessed);
  };
  const ScopedSpinLock lock(record.info.is_atomic ? &target.slot->is_in_atomic_access : nullptr);
  engine().outbox().send_unless_full(window.comm->members()[rank], record, sizeof(Segment), apply_and_describe);
  target.has_small_accesses |= learnt.has_value();
  return learnt;
}

void note_value_change() {
  if (small_puts.begun != nullptr) ++own_slot().value_changes;
}

std::uint64_t count_value_changes(const RankSlot& target) {
  return target.value_changes + target.outside_writes_begun;
}

}  // namespace strictmpi
