// The array descriptor with which gfortran, from version 8 on, passes an assumed-rank argument. The layout is
// gfortran's and must not change.
#pragma once

#include <algorithm>

#include "runtime/base/types.h"

namespace strictmpi {

struct ArrayDescriptor {
  enum class Type : std::int8_t { kInteger = 1, kLogical, kReal, kComplex, kDerived, kCharacter };

  struct Dimension {
    // Returns -1 for the last dimension of an assumed-size array.
    Count length() const { return upper_bound - lower_bound + 1; }

    // The stride is in units of the descriptor's `span`.
    Count stride;
    Count lower_bound;
    Count upper_bound;
  };

  std::span<const Dimension> used_dimensions() const { return {dimensions, static_cast<std::size_t>(rank)}; }
  // Returns the stride in bytes.
  Count stride_of(const Dimension& dimension) const { return dimension.stride * (span != 0 ? span : element_bytes); }

  // Returns the number of elements, or zero for an assumed-size array.
  Count size() const {
    Count elements = 1;
    for (const Dimension& dimension : used_dimensions()) elements *= std::max<Count>(dimension.length(), 0);
    return elements;
  }

  // `index` counts in array element order.
  std::byte* element(Count index) const {
    auto* place = static_cast<std::byte*>(first_element);
    for (const Dimension& dimension : used_dimensions()) {
      place += index % dimension.length() * stride_of(dimension);
      index /= dimension.length();
    }
    return place;
  }

  bool is_contiguous() const {
    Count bytes = element_bytes;
    bool has_gaps = false;
    for (const Dimension& dimension : used_dimensions()) {
      has_gaps |= dimension.length() > 1 && stride_of(dimension) != bytes;
      bytes *= dimension.length();
    }
    return !has_gaps || bytes <= 0;
  }

  void* first_element;
  Count offset;
  Count element_bytes;
  std::int32_t version;
  std::int8_t rank;
  Type type;
  std::int16_t attribute;
  Count span;
  // Only the first `rank` dimensions exist.
  Dimension dimensions[15];
};

}  // namespace strictmpi
