#include "checks/races/exposed_memory.h"

#include "checks/common/per_window.h"
#include "checks/happens_before/openmp_threads.h"
#include "checks/memory/shadow.h"
#include "checks/races/conflicts.h"
#include "runtime/clocks/logical_thread.h"
#include "runtime/errors/unchecked.h"
#include "runtime/state/job.h"
#include "runtime/windows/mapped_accesses.h"
#include "runtime/windows/small_accesses.h"

namespace strictmpi::checks {
namespace {

Effect effect_of(const AccessFragment& fragment) {
  const bool writes = fragment.op != Builtin::kNoOp;
  return fragment.info.is_atomic ? Effect{writes, true, fragment.op, fragment.operand} : Effect{writes};
}

bool has_all_of(const Comm& comm, const Window& window) {
  if (&comm == window.comm.get()) return true;
  auto is_member = [&](Peer peer) { return comm.whole().contains(peer); };
  return !comm.is_inter() && comm.size() >= window.size() &&
         std::ranges::all_of(window.comm->members().peers(), is_member);
}

}  // namespace

ExposedMemory& ExposedMemory::of(const Window& window) {
  return PerWindow<ExposedMemory>::of(window);
}

void ExposedMemory::forget(const Window& window) {
  PerWindow<ExposedMemory>::forget(window);
}

void ExposedMemory::forget_synchronized(const Comm& comm, const VectorClock& clock) {
  // The vector clocks of other threads may not include this clock yet.
  if (has_forked_threads()) return;
  const WindowAccess any_later{.source = WindowAccess::Source::kOneSided, .effect = {}, .site = {}, .clock = clock};
  for (auto& [id, exposed] : PerWindow<ExposedMemory>::all()) {
    if (exposed.history_.size() <= 2 * exposed.size_when_pruned_ || !has_all_of(comm, exposed.window_)) continue;
    exposed.history_.forget_if([&](const AccessHistory::Record& record) { return precedes(record.access, any_later); });
    exposed.size_when_pruned_ = exposed.history_.size();
  }
}

VectorClock ExposedMemory::add(const StridedInterval& interval, const WindowAccess& access) {
  if (access.stores_flag && !std::exchange(has_stored_flag_, true)) note_value_change();
  std::vector<Address> flags;
  history_.add(interval, access, [&](const auto& earlier, const auto& later, Interval common) {
    if (polls_flag(later, earlier)) flags.push_back(common.begin);
    return report_if_conflicting(window_, earlier, later, common);
  });
  for (const Address flag : flags) note_polled(flag);
  return flags.empty() ? VectorClock() : published_;
}

VectorClock ExposedMemory::add(const IncomingAccess& arrived) {
  if (arrived.fragment.is_late && may_have_been_polled(arrived)) return {};
  const AccessInfo& info = arrived.fragment.info;
  Ref<Flush>& flush = origins_[info.origin].next_flush;
  if (!flush) flush = make_ref<Flush>();
  const Actor fetches = actor_of(window_.comm->members()[info.origin], LogicalThread::kFetchLane);
  const WindowAccess access{.source = WindowAccess::Source::kOneSided,
                            .effect = effect_of(arrived.fragment),
                            .site = info.site,
                            .clock = arrived.clock,
                            .done = arrived.fragment.fetcher != 0 ? ClockEpoch{fetches, info.number} : ClockEpoch(),
                            .flush = flush,
                            .origin = info.origin,
                            .number = info.number,
                            .epoch = info.epoch,
                            .shares_memory = info.shares_memory};
  auto add_interval = [&](const StridedInterval& interval) {
    add(interval, access);
    if (may_overlap) compare_with_other_windows(interval, access);
    if (sets_flag(interval, access)) latest_flags_[flags_set_++ % latest_flags_.size()] = interval.begin;
    if (access.effect.is_atomic && access.done.has_happened() && info.epoch == EpochKind::kLock)
      forget_fetched(interval, access);
  };
  IntervalMaker intervals(add_interval);
  for (const auto [offset, bytes] : arrived.segments)
    intervals.add(Interval{offset, offset + bytes}.shifted(window_.base));
  intervals.finish();
  return info.epoch == EpochKind::kLock ? propagate_through_data(arrived) : VectorClock();
}

// Polling has made the history forget the put that was repeated, and may have seen the value of the repeat.
bool ExposedMemory::may_have_been_polled(const IncomingAccess& repeat) {
  if (repeat.fragment.op == Builtin::kNoOp) return false;
  const Address start = window_.base + repeat.segments.front().offset;
  return !history_.has_any_within({start, start + 1}, [&](const AccessHistory::Record& record) {
    const WindowAccess& access = record.access;
    return !access.is_local() && access.effect.writes && access.origin == repeat.fragment.info.origin;
  });
}

void ExposedMemory::compare_with_other_windows(const StridedInterval& interval, const WindowAccess& access) const {
  for (auto& entry : PerWindow<ExposedMemory>::all()) {
    ExposedMemory& other = entry.second;
    if (&other == this) continue;
    other.history_.visit_concurrent(interval, access, [&](const AccessHistory::Record& earlier, Interval common) {
      return report_if_conflicting({&other.window_, &earlier.access}, {&window_, &access}, common);
    });
  }
}

// A rank that fetches the result of an atomic update knows that the update is complete, even if the update's origin
// does not.
[[gnu::noinline]] void ExposedMemory::forget_fetched(const StridedInterval& interval, const WindowAccess& fetch) {
  history_.forget_within({interval.begin, interval.end()}, [&](const AccessHistory::Record& record) {
    const WindowAccess& other = record.access;
    return other.effect.is_atomic && other.effect.writes && other.done != fetch.done &&
           interval.covers(record.interval);
  });
}

[[gnu::noinline]] void ExposedMemory::note_polled(Address address) {
  note_window_polled();
  history_.forget_within({address, address + 1},
                         [](const auto& record) { return sets_flag(record.interval, record.access); });
}

void ExposedMemory::note_any_polled() {
  for (const Address flag : std::span(latest_flags_).first(std::min(flags_set_, latest_flags_.size())))
    note_polled(flag);
  flags_set_ = 0;
}

bool ExposedMemory::may_read_flag(const AccessFragment& fragment) const {
  return fragment.fetcher != 0 && (!is_instrumented || fragment.info.is_atomic || has_stored_flag_);
}

KnownValues ExposedMemory::known_after(const IncomingAccess& fetch, const VectorClock& learnt) const {
  if (may_read_flag(fetch.fragment)) return values_.known_after(fetch, learnt);
  return {.bytes = {0, window_.own().size}, .covers_atomics = false, .needs_mirror = false};
}

// Whoever may have read a value acquires the vector clock of its writer. The target counts as such a reader unless its
// loads and stores are instrumented.
VectorClock ExposedMemory::propagate_through_data(const IncomingAccess& arrived) {
  const AccessFragment& fragment = arrived.fragment;
  VectorClock data_clock = may_read_flag(fragment) ? values_.before_fetch(arrived) : VectorClock();
  if (fragment.op != Builtin::kNoOp) values_.before_update(arrived);

  VectorClock& last = origins_[fragment.info.origin].last_published;
  if (fragment.op == Builtin::kNoOp || last.is_copy_of(arrived.clock)) return data_clock;
  last = arrived.clock;
  if (is_instrumented) {
    published_.add(arrived.clock);
  } else {
    if (fragment.info.origin != window_.rank()) note_unchecked(Unchecked::kPolledWindows);
    LogicalThread::root().learn(arrived.clock);
    if (fragment.is_done || arrived.is_copied_by_origin) note_direct_store(arrived.clock);
  }
  return data_clock;
}

void ExposedMemory::publish(const VectorClock& clock) {
  published_.add(clock);
  if (is_instrumented) values_.note_stores(clock);
  values_.compare_with_copy();
}

void ExposedMemory::note_direct_store(const VectorClock& clock) {
  for (auto& [id, exposed] : PerWindow<ExposedMemory>::all()) exposed.values_.note_direct_store(clock);
}

void ExposedMemory::look_for_stores() {
  for (auto& [id, exposed] : PerWindow<ExposedMemory>::all()) exposed.values_.look_for_stores();
}

void ExposedMemory::look_for_earlier_stores() {
  for (auto& [id, exposed] : PerWindow<ExposedMemory>::all()) exposed.values_.look_for_earlier_stores();
}

void ExposedMemory::look_for_shared_stores() {
  for (auto& [id, exposed] : PerWindow<ExposedMemory>::all()) exposed.values_.look_for_shared_stores();
}

void ExposedMemory::note_flush(int origin, ClockEpoch clock_epoch) {
  if (const Ref<Flush> flush = std::exchange(origins_[origin].next_flush, nullptr)) flush->clock_epoch = clock_epoch;
}

void ExposedMemory::forget(Interval memory) {
  history_.forget_within(memory, [](const auto& /*record*/) { return true; });
}

}  // namespace strictmpi::checks
