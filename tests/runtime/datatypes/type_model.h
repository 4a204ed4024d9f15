// Generates random datatypes for property tests, each with an explicit type map as the reference model.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "property.h"
#include "runtime/datatypes/arrays.h"
#include "runtime/datatypes/constructors.h"

namespace strictmpi {

// A type map as the standard writes it, with every entry listed.
struct TypeMap {
  struct Entry {
    Count offset;
    Count size;
  };

  std::vector<Entry> entries;
  std::vector<Count> lower_markers;
  std::vector<Count> upper_markers;

  Count data_begin() const { return entries.empty() ? 0 : std::ranges::min(entries, {}, &Entry::offset).offset; }

  Count data_end() const {
    Count end = data_begin();
    for (const Entry& entry : entries) end = std::max(end, entry.offset + entry.size);
    return end;
  }

  Count lower_bound() const { return lower_markers.empty() ? data_begin() : std::ranges::min(lower_markers); }

  Count extent() const {
    if (!upper_markers.empty()) return std::ranges::max(upper_markers) - lower_bound();
    // The types used here are aligned to their size.
    const Count alignment = entries.empty() ? 1 : std::ranges::max(entries, {}, &Entry::size).size;
    return round_up(data_end() - data_begin(), alignment);
  }

  void append(const TypeMap& part, Count displacement, Count length) {
    for (Count copy = 0; copy < length; ++copy) {
      const Count shift = displacement + copy * part.extent();
      for (const Entry& entry : part.entries) entries.push_back({entry.offset + shift, entry.size});
      for (const Count marker : part.lower_markers) lower_markers.push_back(marker + shift);
      for (const Count marker : part.upper_markers) upper_markers.push_back(marker + shift);
    }
  }

  TypeMap repeated(Count count) const {
    TypeMap all;
    all.append(*this, 0, count);
    return all;
  }

  // Returns the offset in memory of each byte of packed data.
  std::vector<Count> byte_offsets() const {
    std::vector<Count> offsets;
    for (const Entry& entry : entries) {
      for (Count byte = 0; byte < entry.size; ++byte) offsets.push_back(entry.offset + byte);
    }
    return offsets;
  }
};

struct ModelledType {
  Ref<Datatype> type;
  TypeMap map;
};

inline ModelledType random_type(int depth);

inline ModelledType random_basic() {
  static constexpr const char* kNames[] = {"MPI_CHAR", "MPI_SHORT", "MPI_INT", "MPI_DOUBLE"};
  const int choice = pick(0, 3);
  return {named_datatype(kNames[choice]), {{{0, Count{1} << choice}}, {}, {}}};
}

inline Measured random_measure() {
  return pick(0, 1) == 0 ? Measured::kInBytes : Measured::kInExtents;
}

inline ModelledType random_vector(const ModelledType& old) {
  const Measured measured = random_measure();
  const Count count = pick(0, 3);
  const Count length = pick(0, 3);
  const Count stride = measured == Measured::kInBytes ? pick(-40, 40) : pick(-4, 4);
  const Count unit = measured == Measured::kInBytes ? 1 : old.map.extent();
  TypeMap map;
  for (Count block = 0; block < count; ++block) map.append(old.map, block * stride * unit, length);
  return {type_vector(measured, count, length, stride, *old.type), map};
}

inline ModelledType random_indexed(const ModelledType& old) {
  const Measured measured = random_measure();
  const Count unit = measured == Measured::kInBytes ? 1 : old.map.extent();
  Counts lengths;
  Counts displacements;
  TypeMap map;
  for (int block = pick(0, 3); block > 0; --block) {
    lengths.push_back(pick(0, 2));
    displacements.push_back(pick(-9, 9));
    map.append(old.map, displacements.back() * unit, lengths.back());
  }
  return {type_indexed(measured, lengths, displacements, *old.type), map};
}

inline ModelledType random_struct(int depth) {
  Counts lengths;
  Counts displacements;
  Datatypes types;
  TypeMap map;
  for (int field = pick(0, 3); field > 0; --field) {
    const ModelledType part = random_type(depth);
    lengths.push_back(pick(0, 2));
    // Fields that touch are the interesting ones for the fast paths.
    displacements.push_back(pick(0, 1) == 0 ? map.data_end() : pick(-20, 60));
    types.push_back(part.type);
    map.append(part.map, displacements.back(), lengths.back());
  }
  return {type_struct(lengths, displacements, types), map};
}

inline ModelledType random_resized(const ModelledType& old) {
  const Count lower_bound = pick(-8, 8);
  const Count extent = pick(-8, 32);
  return {type_resized(*old.type, lower_bound, extent), {old.map.entries, {lower_bound}, {lower_bound + extent}}};
}

inline ModelledType random_type(int depth) {
  switch (depth == 0 ? 0 : pick(0, 5)) {
    case 1: {
      const ModelledType old = random_type(depth - 1);
      const Count count = pick(0, 3);
      return {type_contiguous(count, *old.type), old.map.repeated(count)};
    }
    case 2:
      return random_vector(random_type(depth - 1));
    case 3:
      return random_indexed(random_type(depth - 1));
    case 4:
      return random_struct(depth - 1);
    case 5:
      return random_resized(random_type(depth - 1));
    default:
      return random_basic();
  }
}

}  // namespace strictmpi
