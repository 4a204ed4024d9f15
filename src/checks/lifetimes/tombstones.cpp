#include "checks/lifetimes/tombstones.h"

#include "runtime/base/immortal.h"

namespace strictmpi::checks {
namespace {

struct Graveyard {
  std::vector<Tombstone> ring;
  std::size_t added = 0;
};

Graveyard& graveyard(Kind kind) {
  return immortal<std::array<Graveyard, kKindCount>>()[static_cast<std::size_t>(kind)];
}

}  // namespace

void add_tombstone(const Object& object) {
  auto& [ring, added] = graveyard(object.kind());
  if (added < kTombstonesPerKind) ring.emplace_back();
  ring[added++ % kTombstonesPerKind] = {object.handle(), object.made().site, current_call().site};
}

Tombstone find_tombstone(Handle handle) {
  const auto& [ring, added] = graveyard(handle.kind);
  for (std::size_t age = 1; age <= ring.size(); ++age) {
    const Tombstone& tombstone = ring[(added - age) % kTombstonesPerKind];
    if (tombstone.handle == handle) return tombstone;
  }
  return {handle, {}, {}};
}

}  // namespace strictmpi::checks
