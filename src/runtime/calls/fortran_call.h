#pragma once

// What the Fortran library, which calls the C entry points, tells them beyond their arguments.

#include <algorithm>
#include <array>
#include <string_view>

#include "runtime/calls/unwinding.h"

namespace strictmpi {

// How gfortran, from version 8 on, passes an argument of assumed rank.
struct ArrayDescriptor {
  enum class Type : std::int8_t { kInteger = 1, kLogical, kReal, kComplex, kDerived, kCharacter };

  struct Dimension {
    // It is -1 for the last of an array of assumed size.
    Count length() const { return upper_bound - lower_bound + 1; }

    // In spans.
    Count stride;
    Count lower_bound;
    Count upper_bound;
  };

  std::span<const Dimension> used_dimensions() const { return {dimensions, static_cast<std::size_t>(rank)}; }
  // In bytes. gfortran does not always set the span where it is the element's size.
  Count stride_of(const Dimension& dimension) const { return dimension.stride * std::max(span, element_bytes); }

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
  // Only `rank` of them exist.
  Dimension dimensions[15];
};

class FortranCall {
 public:
  // A buffer has a descriptor, and a string, or each in an array of them, has a length.
  struct Argument {
    std::string_view parameter;
    const ArrayDescriptor* descriptor;
    Count length;
  };

  explicit FortranCall(EntryFrame frame) : frame(frame) {}

  void add(Argument argument) { arguments_[count_++] = argument; }

  // Empty if nothing was told of it.
  Argument argument(std::string_view parameter) const {
    for (const Argument& each : std::span(arguments_.data(), count_)) {
      if (each.parameter == parameter) return each;
    }
    return {};
  }

  const EntryFrame frame;

 private:
  // MPI_Compare_and_swap has the most.
  std::array<Argument, 3> arguments_;
  std::size_t count_ = 0;
};

}  // namespace strictmpi

// The next entry point that this thread enters is called for that Fortran call.
extern "C" [[gnu::visibility("default")]] void strictmpi_announce_fortran(const strictmpi::FortranCall* call);
