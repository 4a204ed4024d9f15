#include "runtime/windows/mapped_accesses.h"

#include <sched.h>

#include "runtime/base/hash.h"
#include "runtime/base/processor.h"
#include "runtime/progress/engine.h"
#include "runtime/state/job.h"
#include "runtime/windows/small_accesses.h"

namespace strictmpi {
namespace {

bool knows_values(const Target& target, Segment segment) {
  const KnownValues& known = target.known_values;
  return known.bytes.begin <= segment.offset && segment.offset + segment.bytes <= known.bytes.end &&
         known.changes == count_value_changes(*target.slot);
}

// The target's own stores have no clock until it has found them.
bool has_unseen_store(const Target& target, Segment segment) {
  if (target.mirror == nullptr) return false;
  const Count block = target.known_values.block_bytes;
  const Count begin = segment.offset - segment.offset % block;
  const Count end = std::min(round_up(segment.offset + segment.bytes, block), target.exposure.size);
  return std::memcmp(target.mirror + begin, target.memory + begin, end - begin) != 0;
}

// A program that keeps fetching the same value waits for another rank, which may need this rank's core.
bool is_polling(Target& target, Segment segment, const std::byte* fetched) {
  const std::string_view value(reinterpret_cast<const char*>(fetched), segment.bytes);
  const std::uint64_t digest = hash_of_text(value) + segment.offset;
  return std::exchange(target.last_atomic_fetch, digest) == digest;
}

bool may_begin(const Target& target, const AccessFragment& fragment, Segment segment) {
  return (fragment.op == Builtin::kNoOp || target.slot->pending_fetches == 0) &&
         (fragment.fetcher == 0 || knows_values(target, segment));
}

bool try_to_apply(Target& target, const AccessFragment& fragment, Segment segment, const std::byte* operands,
                  std::byte* fetched) {
  copy_run(fetched, target.memory + segment.offset, segment.bytes);
  if (has_unseen_store(target, segment)) return false;
  // Whoever has changed the value has counted that first.
  std::atomic_thread_fence(std::memory_order_acquire);
  if (!may_begin(target, fragment, segment)) return false;
  if (fragment.fetcher != 0 && fragment.info.is_atomic && is_polling(target, segment, fetched)) return false;
  if (fragment.op == Builtin::kNoOp) return true;

  std::array<std::byte, kLargestMappedAccess> updated;
  copy_run(updated.data(), fetched, segment.bytes);
  const Segment whole{0, segment.bytes};
  apply_update(address_of(updated.data()), fragment, {&whole, 1}, operands);
  store_in_target(target, segment, updated.data());
  return true;
}

}  // namespace

bool try_mapped_access(Window& window, int rank, AccessFragment fragment, Segment segment, const std::byte* operands,
                       std::byte* fetched) {
  Target& target = window.targets[rank];
  // An earlier access that is still on its way has to come first, and its clocks may not have been learnt.
  if (target.issued != target.flushed || LogicalThread::forked != nullptr) return false;
  if (!may_begin(target, fragment, segment)) return false;

  fragment.is_done = true;
  bool is_applied = false;
  auto apply_and_describe = [&](std::byte* to) {
    is_applied = try_to_apply(target, fragment, segment, operands, fetched);
    const Segment accessed = is_applied ? segment : Segment{};
    std::memcpy(to, &accessed, sizeof accessed);
  };
  const AtomicAccessLock lock(fragment.info.is_atomic ? target.slot : nullptr);
  engine().outbox().send_unless_full(window.comm->members()[rank], fragment, sizeof(Segment), apply_and_describe);
  target.has_small_accesses |= is_applied;
  return is_applied;
}

void note_value_change() {
  if (small_puts.begun != nullptr) ++own_slot().value_changes;
}

std::uint64_t count_value_changes(const RankSlot& target) {
  return target.value_changes + target.outside_writes_begun;
}

AtomicAccessLock::AtomicAccessLock(RankSlot* target) : target_(target) {
  constexpr int kSpinsBeforeYield = 64;
  if (target_ == nullptr) return;
  for (int spins = 0; target_->is_in_atomic_access.exchange(true, std::memory_order_acquire); ++spins) {
    if (spins < kSpinsBeforeYield) {
      relax_processor();
    } else {
      sched_yield();
    }
  }
}

AtomicAccessLock::~AtomicAccessLock() {
  if (target_ != nullptr) target_->is_in_atomic_access.store(false, std::memory_order_release);
}

}  // namespace strictmpi
