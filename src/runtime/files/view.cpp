#include "runtime/files/view.h"

#include "runtime/base/hash.h"
#include "runtime/datatypes/runs.h"

namespace strictmpi {

View::View(Count displacement, Datatype& etype, Datatype& filetype, const Representation& representation)
    : displacement(displacement),
      etype(etype),
      filetype(filetype),
      representation(&representation),
      etype_bytes(representation.packed_size(*etype.layout)),
      tile(representation.layout_of(filetype)) {}

Count View::offset_of_data(Count bytes) const {
  if (tile->size() == 0) return displacement;
  Count in_tile = 0;
  for_each_run(*tile, 0, bytes % tile->size(), 1, [&](Address start, Count /*length*/) { in_tile = start; });
  return checked_add(checked_add(displacement, in_tile), checked_multiply(bytes / tile->size(), tile->extent()));
}

Count View::position_of_end(Count file_size) const {
  if (tile->size() == 0 || tile->extent() <= 0 || etype_bytes == 0) return 0;
  const Count tiles = std::max<Count>(file_size - displacement, 0) / tile->extent() + 1;
  Count beyond = checked_multiply(tiles, tile->size()) / etype_bytes + 1;
  for (Count within = -1; beyond - within > 1;) {
    const Count middle = within + (beyond - within) / 2;
    (offset_of(middle) < file_size ? within : beyond) = middle;
  }
  return beyond;
}

// The hash covers the place of each of the first 65,536 etypes, or of their first 4 MiB.
std::uint64_t View::digest() const {
  constexpr Count kEtypesInDigest = 1 << 16;
  std::uint64_t hash = hash_of(etype_bytes, offset_of(0));
  if (tile->size() == 0) return hash;
  Address end = 0;
  for_each_run(*tile, displacement, 0, std::min(etype_bytes, Count{64}) * kEtypesInDigest,
               [&](Address start, Count bytes) {
                 if (start != end) hash = hash_of(hash, end, start);
                 end = start + bytes;
               });
  return hash;
}

}  // namespace strictmpi
