#include "checks/lifetimes/tombstones.h"

namespace strictmpi::checks {
namespace {

struct TombstoneRing {
  std::array<Tombstone, kTombstonesPerKind> ring{};
  std::size_t added = 0;
};

TombstoneRing& tombstones_of(Kind kind) {
  static constinit std::array<TombstoneRing, kKindCount> by_kind;
  return by_kind[static_cast<std::size_t>(kind)];
}

}  // namespace

void add_tombstone(const Object& object) {
  const Site& freed = current_call().site;
  auto& [ring, added] = tombstones_of(object.kind());
  ring[added++ % kTombstonesPerKind] = {object.handle(), object.made().site, freed};
}

Tombstone find_tombstone(Handle handle) {
  const auto& [ring, added] = tombstones_of(handle.kind);
  for (std::size_t age = 1; age <= std::min(added, ring.size()); ++age) {
    const Tombstone& tombstone = ring[(added - age) % kTombstonesPerKind];
    if (tombstone.handle == handle) return tombstone;
  }
  return {handle, {}, {}};
}

}  // namespace strictmpi::checks
