// Fortran array sections as message buffers. A noncontiguous section is turned into a layout that places the datatype's
// elements where the section's elements lie, so the section need not be copied.
#pragma once

#include <absl/container/inlined_vector.h>

#include "runtime/calls/array_descriptor.h"
#include "runtime/datatypes/buffer.h"

namespace strictmpi {

// A Fortran array, or a section of one. The program's count and datatype describe the section as if it were gathered:
// as if its elements were contiguous, starting at the first.
class Section {
 public:
  struct Dimension {
    bool operator==(const Dimension&) const = default;

    Count length;
    Count stride;
  };

  explicit Section(const ArrayDescriptor& descriptor);

  bool operator==(const Section&) const = default;

  // Returns the addresses that the elements would occupy if they were contiguous.
  Interval gathered() const { return {base_, base_ + bytes_}; }
  bool is_contiguous() const { return dimensions_.empty(); }
  // Returns false for an assumed-size array, and for a scalar, which can be the first of an array's elements.
  bool has_known_end() const { return has_known_end_; }

  // Maps a buffer within gathered() to the memory where its data really lies. Returns nullopt if a basic value would be
  // split between two elements that are not adjacent.
  std::optional<Buffer> scattered(const Buffer& buffer) const;

 private:
  Address base_;
  Count bytes_;
  bool has_known_end_;
  // The leading elements that are contiguous form one run, which `dimensions_` repeat.
  Count run_bytes_;
  absl::InlinedVector<Dimension, 3> dimensions_;
};

}  // namespace strictmpi
