#include "checks/lifetimes/tombstones.h"

namespace strictmpi::checks {
namespace {

struct Graveyard {
  std::array<Tombstone, kTombstonesPerKind> ring{};
  std::size_t added = 0;
};

Graveyard& graveyard(Kind kind) {
  static constinit std::array<Graveyard, kKindCount> by_kind;
  return by_kind[static_cast<std::size_t>(kind)];
}

}  // namespace

void add_tombstone(const Object& object) {
  auto& [ring, added] = graveyard(object.kind());
  ring[added++ % kTombstonesPerKind] = {object.handle(), object.made().site, current_call().site};
}

Tombstone find_tombstone(Handle handle) {
  const auto& [ring, added] = graveyard(handle.kind);
  for (std::size_t age = 1; age <= std::min(added, ring.size()); ++age) {
    const Tombstone& tombstone = ring[(added - age) % kTombstonesPerKind];
    if (tombstone.handle == handle) return tombstone;
  }
  return {handle, {}, {}};
}

}  // namespace strictmpi::checks
