#pragma once

#include <absl/container/inlined_vector.h>

#include "runtime/calls/array_descriptor.h"
#include "runtime/datatypes/buffer.h"

namespace strictmpi {

// A Fortran array, or a part of one. A count and a datatype describe it as if its elements lay side by side from the
// first on.
class Section {
 public:
  struct Dimension {
    Count length;
    Count stride;
  };

  explicit Section(const ArrayDescriptor& descriptor);

  // Where the elements would lie.
  Interval gathered() const { return {base_, base_ + bytes_}; }
  bool is_contiguous() const { return dimensions_.empty(); }
  // Not for an array of assumed size, nor for a scalar, which can be the first of an array's elements.
  bool has_known_end() const { return has_known_end_; }

  // Where a buffer within gathered() really lies. None if one of its values would be torn between two elements.
  std::optional<Buffer> scattered(const Buffer& buffer) const;

 private:
  Address base_;
  Count bytes_;
  bool has_known_end_;
  // The elements that do lie side by side are one run, and the dimensions repeat that.
  Count run_bytes_;
  absl::InlinedVector<Dimension, 3> dimensions_;
};

}  // namespace strictmpi
