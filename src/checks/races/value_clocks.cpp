#include "checks/races/value_clocks.h"

#include <cstring>

#include "checks/memory/checksum.h"
#include "checks/memory/shadow.h"
#include "runtime/clocks/logical_thread.h"
#include "runtime/errors/unchecked.h"
#include "runtime/windows/mapped_accesses.h"
#include "runtime/windows/small_accesses.h"

namespace strictmpi::checks {
namespace {

constexpr Count kLargestCopiedWindow = SharedPages::kLargestMirroredBytes;
// What each occasion for a comparison adds to the budget, so a window of up to this size is always compared.
constexpr Count kBytesEarned = 4096;

Interval memory_of(const Window& window, Segment segment) {
  return Interval{segment.offset, segment.offset + segment.bytes}.shifted(window.base);
}

}  // namespace

// Other ranks store to a shared window unseen, and the memory of a dynamic one is not one piece.
bool ValueClocks::is_tracked() const {
  if (window_.flavor == Flavor::kShared || window_.flavor == Flavor::kDynamic) return false;
  return is_instrumented || (window_.own().size <= kLargestCopiedWindow && may_take_checksums());
}

const WindowBlocks& ValueClocks::blocks() {
  if (blocks_) return *blocks_;
  clocks_.resize(blocks_.emplace(window_).size());
  if (is_instrumented) return *blocks_;
  if (!window_.shared_pages) own_copy_.resize(window_.own().size);
  copy_ = window_.shared_pages ? window_.shared_pages->mirror() : own_copy_.data();
  update_copy(blocks_->memory());
  add_clock_of_stores(unlocated_);
  return *blocks_;
}

bool ValueClocks::has_changed(Interval memory) {
  return memory.length() > 0 && std::memcmp(copy_of(memory), pointer_to(memory.begin), memory.length()) != 0;
}

void ValueClocks::update_copy(Interval memory) {
  if (memory.length() > 0)
    between_direct_writes([&] { std::memcpy(copy_of(memory), pointer_to(memory.begin), memory.length()); });
}

void ValueClocks::note_if_changed(Count block) {
  const Interval memory = blocks_->block(block);
  if (is_instrumented || !has_changed(memory)) return;
  // A small put may have reached only one of the two so far.
  bool is_stored = true;
  between_direct_writes([&] { is_stored = is_stored && has_changed(memory); });
  if (!is_stored) return;
  note_value_change();
  update_copy(memory);
  add_clock_of_stores(clocks_[block]);
  of_any_block_.add(clocks_[block]);
  provisional_.add(of_any_block_);
}

void ValueClocks::add_clock_of_stores(VectorClock& clock) {
  clock.add(LogicalThread::root().share());
  provisional_.add(clock);
}

void ValueClocks::look_for_stores() {
  if (compared_at_ != LogicalThread::shares) compare_with_copy();
}

void ValueClocks::look_for_earlier_stores() {
  if (compared_at_ == LogicalThread::shares) {
    budget_of_own_accesses_.bytes_left += kBytesEarned;
  } else {
    compare_at_expense_of(budget_of_own_accesses_);
  }
}

void ValueClocks::look_for_shared_stores() {
  if (small_puts.begun != nullptr) compare_at_expense_of(budget_of_synchronization_);
}

void ValueClocks::compare_at_expense_of(Budget& budget) {
  const Count bytes = window_.own().size;
  if (is_instrumented || !is_tracked() || !budget.pays_for(bytes)) return;
  budget_.bytes_left += bytes;
  compare_with_copy();
}

void ValueClocks::compare_with_copy() {
  if (is_instrumented || !is_tracked()) return;
  const Interval memory = blocks().memory();
  if (!budget_.pays_for(memory.length())) {
    if (!std::exchange(is_stale_, true)) note_value_change();
    return;
  }
  if (std::exchange(is_stale_, false)) add_clock_of_stores(unlocated_);
  if (has_changed(memory)) blocks_->for_each_within(memory, [this](Count block) { note_if_changed(block); });
  compared_at_ = LogicalThread::shares;
}

bool ValueClocks::Budget::pays_for(Count bytes) {
  bytes_left += kBytesEarned;
  if (bytes_left < bytes) return false;
  bytes_left -= bytes;
  return true;
}

VectorClock ValueClocks::clock_of_target_for(const AccessFragment& fetch) const {
  if (fetch.is_done) {
    LogicalThread::publisher.note_fetch();
    return {};
  }
  const bool has_no_mirror = window_.flavor == Flavor::kShared || window_.own().size > kLargestCopiedWindow;
  const bool can_be_direct = window_.allows_small_accesses && has_no_mirror && fetch.bytes <= kLargestMappedAccess;
  return can_be_direct ? LogicalThread::share_and_publish() : LogicalThread::root().share();
}

// A fetch that is not done yet comes after the records of all direct stores (small_accesses.h). Publishing the clock
// and settling the provisional ones both rely on that.
VectorClock ValueClocks::before_fetch(const IncomingAccess& access) {
  if (!is_tracked() || is_stale_ || !budget_.pays_for(access.fragment.bytes)) {
    note_unchecked(Unchecked::kFetchedValues);
    if (!is_instrumented) return clock_of_target_for(access.fragment);
    if (!is_tracked()) return unlocated_;
  }
  if (!access.fragment.is_done) provisional_.settle();
  VectorClock read;
  for (const Segment segment : access.segments) {
    blocks().for_each_within(memory_of(window_, segment), [&](Count block) {
      note_if_changed(block);
      read.add(clocks_[block]);
    });
  }
  read.add(unlocated_);
  return read;
}

KnownValues ValueClocks::known_after(const IncomingAccess& fetch, const VectorClock& learnt) const {
  if (!is_instrumented && (!blocks_ || is_stale_)) return {};
  VectorClock known = fetch.clock;
  known.add(learnt);
  const Segment first = fetch.segments.front();
  const Interval fetched{first.offset, first.offset + first.bytes};
  return {.bytes = known.includes(of_any_block_) ? Interval{0, window_.own().size} : fetched,
          .block_bytes = blocks_ ? blocks_->block_bytes() : 1,
          .needs_mirror = !is_instrumented};
}

void ValueClocks::note_stores(const VectorClock& clock) {
  if (unlocated_.includes(clock)) return;
  note_value_change();
  unlocated_.add(clock);
}

// A large update is left out of the copy, so its changes are later taken for the target's own.
bool ValueClocks::is_followed(const IncomingAccess& update) const {
  return is_tracked() && update.fragment.bytes <= kBytesEarned;
}

void ValueClocks::before_update(const IncomingAccess& access) {
  if (!access.fragment.is_done) note_value_change();
  // A rank that has loaded instrumented code no longer learns the clocks of updates.
  if (is_instrumented) LogicalThread::publisher.stop();
  if (!is_followed(access)) {
    if (is_instrumented) unlocated_.add(access.clock);
    return;
  }
  for (const Segment segment : access.segments) {
    blocks().for_each_within(memory_of(window_, segment), [&](Count block) {
      note_if_changed(block);
      clocks_[block].add(access.clock);
    });
  }
  of_any_block_.add(access.clock);
}

void ValueClocks::after_update(const IncomingAccess& access) {
  if (copy_ == nullptr || !is_followed(access)) return;
  for (const Segment segment : access.segments) {
    const Interval memory = memory_of(window_, segment);
    std::memcpy(copy_of(memory), pointer_to(memory.begin), memory.length());
  }
}

}  // namespace strictmpi::checks
