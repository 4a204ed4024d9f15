#include "checks/races/local_accesses.h"

#include <map>

#include "checks/intervals/footprint.h"
#include "checks/memory/shadow.h"
#include "checks/races/exposed_memory.h"
#include "checks/races/no_store.h"
#include "checks/races/shared_accesses.h"
#include "runtime/datatypes/runs.h"

namespace strictmpi::checks {
namespace {

struct ExposedRegion : IntervalIndex::Node {
  ExposedRegion(const Window& window, Address base, Count bytes, int owner)
      : Node({base, bytes}),
        window(window),
        owner(owner),
        mark(Buffer::of_bytes(pointer_to(base), bytes), Mark::kWindow) {}

  const Window& window;
  const int owner;
  const ShadowMark mark;
};

struct ExposedRegions : ConstructedAtLoad {
  std::map<std::pair<Context, Address>, ExposedRegion> by_window;
  IntervalIndex index;
  // The hull does not shrink until the index is empty.
  Interval hull;
};

// A window, and the rank that owns a part of it.
using WindowPart = std::pair<const Window*, int>;

absl::InlinedVector<WindowPart, 2> parts_at(const StridedInterval& interval) {
  absl::InlinedVector<WindowPart, 2> parts;
  singleton<ExposedRegions>().index.search(interval, [&](IntervalIndex::Node& node) {
    const WindowPart part{&static_cast<ExposedRegion&>(node).window, static_cast<ExposedRegion&>(node).owner};
    if (std::ranges::count(parts, part) == 0 && first_common(interval, node.interval)) parts.push_back(part);
    return false;
  });
  return parts;
}

}  // namespace

void expose_memory(const Window& window, Address base, Count bytes, int owner) {
  if (bytes == 0) return;
  auto& regions = singleton<ExposedRegions>();
  const auto [region, is_new] = regions.by_window.try_emplace({window.id(), base}, window, base, bytes, owner);
  if (!is_new) return;
  auto is_of_other_window = [&](const WindowPart& part) { return part.first != &window; };
  ExposedMemory::may_overlap |= std::ranges::any_of(parts_at({base, bytes}), is_of_other_window);
  if (regions.index.empty()) regions.hull = {base, base};
  regions.hull = {std::min(regions.hull.begin, base), std::max(regions.hull.end, base + bytes)};
  regions.index.insert(region->second);
}

void withdraw_memory(const Window& window, std::optional<Address> base) {
  // Record the open coalesced accesses while their window can still be found.
  share_clock();
  auto& regions = singleton<ExposedRegions>();
  auto region = regions.by_window.lower_bound({window.id(), base.value_or(0)});
  while (region != regions.by_window.end() &&
         region->first == std::pair(window.id(), base.value_or(region->first.second))) {
    if (base) ExposedMemory::of(window).forget(region->second.interval.run(0));
    regions.index.erase(region->second);
    region = regions.by_window.erase(region);
  }
}

WindowAccess local_access(WindowAccess::Source source, Use use, Site site, LogicalThread& logical_thread) {
  return {.source = source,
          .effect = {use == Use::kWrite},
          .site = site,
          .clock = {},
          .done = logical_thread.now(),
          .shares_memory = may_share_memory(),
          .is_on_root = &logical_thread == &LogicalThread::root()};
}

void add_local_access(const StridedInterval& interval, WindowAccess access, LogicalThread& logical_thread) {
  access.clock = logical_thread.known();
  for (const auto& [window, owner] : parts_at(interval)) {
    access.origin = window->rank();
    const bool is_one_word = interval.end() - interval.begin <= Count{sizeof(Word)};
    access.may_poll_other_ranks =
        window->flavor == Flavor::kShared && access.may_poll && !access.effect.writes && is_one_word;
    if (access.may_poll_other_ranks) note_outside_input();
    if (owner != window->rank()) {
      if (!access.may_poll_other_ranks && !access.stores_flag) send_to_owner(*window, owner, interval, access);
      continue;
    }
    const VectorClock acquired = ExposedMemory::of(*window).add(interval, access);
    if (!acquired.empty()) logical_thread.learn(acquired);
    if (access.effect.writes) note_store(*window, access.site);
  }
}

[[gnu::noinline]] static void add_buffer_use(const Buffer& buffer, Use use, const Call* call) {
  if (parts_at(StridedInterval::of(hull_of(buffer))).empty()) return;
  ExposedMemory::look_for_earlier_stores();
  const Site site = call != nullptr ? call->site : current_call().site;
  LogicalThread& logical_thread = LogicalThread::current();
  const WindowAccess access = local_access(WindowAccess::Source::kBuffer, use, site, logical_thread);
  auto add_interval = [&](const StridedInterval& interval) { add_local_access(interval, access, logical_thread); };
  IntervalMaker intervals(add_interval);
  for_each_run(*buffer.layout, buffer.address, 0, buffer.bytes(), [&](Address start, Count bytes) {
    intervals.add({start, start + bytes});
  });
  intervals.finish();
}

bool is_any_memory_exposed() {
  return !singleton<ExposedRegions>().index.empty();
}

void note_buffer_use(const Buffer& buffer, Use use, const Call* call) {
  const auto& regions = singleton<ExposedRegions>();
  if (regions.index.empty()) return;
  const Interval hull = hull_of(buffer);
  if (hull.begin < regions.hull.end && regions.hull.begin < hull.end) add_buffer_use(buffer, use, call);
}

void learn_from_windows_at(Address address, LogicalThread& logical_thread) {
  for (const auto& [window, owner] : parts_at({address, 1})) {
    if (window->flavor == Flavor::kShared) note_outside_input();
    ExposedMemory& exposed = ExposedMemory::of(*window);
    logical_thread.learn(exposed.published());
    exposed.note_polled(address);
  }
}

void publish_to_windows_at(Address address) {
  for (const auto& [window, owner] : parts_at({address, 1})) ExposedMemory::of(*window).publish(share_clock());
}

}  // namespace strictmpi::checks
