#include "checks/races/exposures.h"

#include "checks/instrumented/shadow.h"
#include "checks/instrumented/threads.h"
#include "checks/races/conflicts.h"
#include "checks/windows/per_window.h"
#include "runtime/job/job.h"
#include "runtime/ordering/strand.h"

namespace strictmpi::checks {
namespace {

Effect effect_of(const AccessFragment& fragment) {
  const bool writes = fragment.op != Builtin::kNoOp;
  return fragment.terms.is_atomic ? Effect{writes, true, fragment.op, fragment.operand} : Effect{writes};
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

void ExposedMemory::forget_ordered(const Comm& comm, const VectorClock& past) {
  // Other threads have not learnt what this one has.
  if (has_strands_apart()) return;
  const WindowAccess any_later{.source = WindowAccess::Source::kOneSided, .effect = {}, .site = {}, .past = past};
  for (auto& [id, exposed] : PerWindow<ExposedMemory>::all()) {
    if (exposed.history_.size() <= 2 * exposed.size_when_tidied_ || !has_all_of(comm, exposed.window_)) continue;
    exposed.history_.forget_if([&](const AccessHistory::Record& record) { return precedes(record.access, any_later); });
    exposed.size_when_tidied_ = exposed.history_.size();
  }
}

VectorClock ExposedMemory::add(const Patch& patch, const WindowAccess& access) {
  std::vector<Address> flags;
  history_.add(patch, access, [&](const auto& earlier, const auto& later, Interval common) {
    if (polls_flag(later, earlier)) flags.push_back(common.begin);
    return report_if_conflicting(window_, earlier, later, common);
  });
  for (const Address flag : flags) note_polled(flag);
  return flags.empty() ? VectorClock() : published;
}

VectorClock ExposedMemory::add(const ArrivedAccess& arrived) {
  const AccessTerms& terms = arrived.fragment.terms;
  Ref<Flush>& flush = origins_[terms.origin].next_flush;
  if (!flush) flush = make_ref<Flush>();
  const Actor fetches = actor_of(window_.comm->members()[terms.origin], Strand::kFetchLane);
  const WindowAccess access{.source = WindowAccess::Source::kOneSided,
                            .effect = effect_of(arrived.fragment),
                            .site = terms.site,
                            .past = arrived.past,
                            .done = arrived.fragment.fetcher != 0 ? Moment{fetches, terms.number} : Moment(),
                            .flush = flush,
                            .origin = terms.origin,
                            .number = terms.number,
                            .epoch = terms.epoch,
                            .shares_memory = terms.shares_memory};
  auto add_patch = [&](const Patch& patch) {
    add(patch, access);
    if (sets_flag(patch, access)) latest_flags_[flags_set_++ % latest_flags_.size()] = patch.begin;
    if (access.effect.is_atomic && access.done.has_happened() && terms.epoch == EpochKind::kLock)
      forget_fetched(patch, access);
  };
  PatchMaker patches(add_patch);
  for (const auto [offset, bytes] : arrived.segments)
    patches.add(Interval{offset, offset + bytes}.shifted(window_.base));
  patches.finish();
  return terms.epoch == EpochKind::kLock ? follow_data(arrived) : VectorClock();
}

// Whoever gets the result of an atomic update knows that to be complete, though its origin may not.
[[gnu::noinline]] void ExposedMemory::forget_fetched(const Patch& patch, const WindowAccess& fetch) {
  history_.forget_within({patch.begin, patch.end()}, [&](const AccessHistory::Record& record) {
    const WindowAccess& other = record.access;
    return other.effect.is_atomic && other.effect.writes && other.done != fetch.done && patch.covers(record.patch);
  });
}

[[gnu::noinline]] void ExposedMemory::note_polled(Address address) {
  history_.forget_within({address, address + 1},
                         [](const auto& record) { return sets_flag(record.patch, record.access); });
}

void ExposedMemory::note_any_polled() {
  for (const Address flag : std::span(latest_flags_).first(std::min(flags_set_, latest_flags_.size())))
    note_polled(flag);
  flags_set_ = 0;
}

// Programs build their own locks and flags in windows, so whoever may have read a value learns the past of its writer.
// Unless its loads and stores are seen, that includes the target.
VectorClock ExposedMemory::follow_data(const ArrivedAccess& arrived) {
  const AccessFragment& fragment = arrived.fragment;
  VectorClock behind_data;
  if (fragment.fetcher != 0 && !is_instrumented) behind_data = Strand::root().share();
  if (fragment.fetcher != 0 && is_instrumented && fragment.terms.is_atomic) behind_data = published;

  VectorClock& last = origins_[fragment.terms.origin].last_published;
  if (fragment.op == Builtin::kNoOp || last.is_copy_of(arrived.past)) return behind_data;
  last = arrived.past;
  if (is_instrumented) {
    published.add(arrived.past);
  } else {
    Strand::root().learn(arrived.past);
  }
  return behind_data;
}

void ExposedMemory::note_flush(int origin, Moment moment) {
  if (const Ref<Flush> flush = std::exchange(origins_[origin].next_flush, nullptr)) flush->moment = moment;
}

void ExposedMemory::forget(Interval memory) {
  history_.forget_within(memory, [](const auto& /*record*/) { return true; });
}

}  // namespace strictmpi::checks
