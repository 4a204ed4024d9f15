#include "checks/races/local_accesses.h"

#include <map>

#include "checks/instrumented/shadow.h"
#include "checks/memory/footprint.h"
#include "checks/races/assertions.h"
#include "checks/races/exposures.h"
#include "runtime/datatypes/runs.h"

namespace strictmpi::checks {
namespace {

struct ExposedRegion : PatchIndex::Node {
  ExposedRegion(const Window& window, Address base, Count bytes)
      : Node({base, bytes}), window(window), mark(Buffer::of_bytes(pointer_to(base), bytes), Mark::kWindow) {}

  const Window& window;
  const ShadowMark mark;
};

struct ExposedRegions : MadeAtLoad {
  std::map<std::pair<Context, Address>, ExposedRegion> by_window;
  PatchIndex index;
};

absl::InlinedVector<const Window*, 2> windows_at(const Patch& patch) {
  absl::InlinedVector<const Window*, 2> windows;
  immortal<ExposedRegions>().index.search(patch, [&](PatchIndex::Node& node) {
    const Window* window = &static_cast<ExposedRegion&>(node).window;
    if (std::ranges::count(windows, window) == 0 && first_common(patch, node.patch)) windows.push_back(window);
    return false;
  });
  return windows;
}

}  // namespace

void expose_memory(const Window& window, Address base, Count bytes) {
  if (bytes == 0) return;
  auto& regions = immortal<ExposedRegions>();
  const auto [region, is_new] = regions.by_window.try_emplace({window.id(), base}, window, base, bytes);
  if (is_new) regions.index.insert(region->second);
}

void withdraw_memory(const Window& window, std::optional<Address> base) {
  // Loads and stores that are still to be added need their window.
  share_past();
  auto& regions = immortal<ExposedRegions>();
  auto region = regions.by_window.lower_bound({window.id(), base.value_or(0)});
  while (region != regions.by_window.end() &&
         region->first == std::pair(window.id(), base.value_or(region->first.second))) {
    if (base) ExposedMemory::of(window).forget(region->second.patch.run(0));
    regions.index.erase(region->second);
    region = regions.by_window.erase(region);
  }
}

WindowAccess local_access(WindowAccess::Source source, Use use, Site site, Strand& strand) {
  return {.source = source,
          .effect = {use == Use::kWrite},
          .site = site,
          .past = {},
          .done = strand.now(),
          .shares_memory = has_shared_window(),
          .is_on_root = &strand == &Strand::root()};
}

void add_local_access(const Patch& patch, WindowAccess access, Strand& strand) {
  access.past = strand.known();
  for (const Window* window : windows_at(patch)) {
    access.origin = window->rank();
    const VectorClock news = ExposedMemory::of(*window).add(patch, access);
    if (!news.empty()) strand.learn(news);
    if (access.effect.writes) note_store(*window, access.site);
  }
}

[[gnu::noinline]] static void add_buffer_use(const Buffer& buffer, Use use, Site site) {
  if (windows_at(Patch::of(hull_of(buffer))).empty()) return;
  Strand& strand = Strand::current();
  const WindowAccess access = local_access(WindowAccess::Source::kBuffer, use, site, strand);
  auto add_patch = [&](const Patch& patch) { add_local_access(patch, access, strand); };
  PatchMaker patches(add_patch);
  for_each_run(*buffer.layout, buffer.address, 0, buffer.bytes(), [&](Address start, Count bytes) {
    patches.add({start, start + bytes});
  });
  patches.finish();
}

void note_buffer_use(const Buffer& buffer, Use use, Site site) {
  if (!immortal<ExposedRegions>().index.empty()) add_buffer_use(buffer, use, site);
}

void learn_from_windows_at(Address address, Strand& strand) {
  for (const Window* window : windows_at({address, 1})) {
    ExposedMemory& exposed = ExposedMemory::of(*window);
    strand.learn(exposed.published);
    exposed.note_polled(address);
  }
}

void publish_to_windows_at(Address address) {
  for (const Window* window : windows_at({address, 1})) ExposedMemory::of(*window).published.add(share_past());
}

}  // namespace strictmpi::checks
