// Layout, the representation of a datatype's type map, with the sizes and bounds that follow from it. Layouts are
// reference-counted and shared. Once built, a layout changes only in its `mutable` members.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "runtime/base/pooled.h"
#include "runtime/base/ref.h"
#include "runtime/datatypes/basic.h"
#include "runtime/errors/checked_arithmetic.h"

namespace strictmpi {

class Layout;
using LayoutRef = Ref<const Layout>;

// A type map, as a tree whose size is proportional to the constructors' arguments. A node is either one basic type, or
// a list of blocks that is repeated at a stride.
class Layout : public RefCounted, public Pooled {
 public:
  // `length` elements, each one extent after the last.
  struct Block {
    Count displacement;
    Count length;
    LayoutRef element;
    // The packed size of the earlier blocks in the list.
    Count bytes_before = 0;

    Count bytes() const { return length * element->size(); }
    bool is_contiguous() const { return element->is_contiguous(length); }
  };

  // A type from an MPI_Type_create_f90 call has a name of its own, which must outlive the layout.
  static LayoutRef basic(const Basic& type, const char* f90_name = nullptr);
  // A value with its index, laid out as a C struct, for MPI_MINLOC and MPI_MAXLOC.
  static LayoutRef pair(const LayoutRef& value, const LayoutRef& index);
  static LayoutRef blocks(std::vector<Block> blocks);
  static LayoutRef strided(Count repeats, Count stride, Block block);
  static LayoutRef resized(const LayoutRef& element, Count lower_bound, Count extent);

  // Returns the layout of a range of a scattered layout's elements, relative to the same base address.
  using Slicer = std::function<LayoutRef(Count first, Count length)>;
  // A scattered layout stands for `length` elements that lie in the `blocks` of a noncontiguous Fortran array section,
  // rather than one extent apart. A buffer holds it as a single element.
  static LayoutRef scattered(std::vector<Block> blocks, const Layout& element, Count length, Slicer slicer);
  // The slicer is empty unless the layout is scattered.
  const Slicer& slicer() const { return slicer_; }
  Count scattered_length() const { return scattered_length_; }

  Count size() const { return size_; }
  Count elements() const { return elements_; }
  Count alignment() const { return alignment_; }
  Count lower_bound() const { return lower_bound_; }
  Count extent() const { return extent_; }
  // Returns the offset of the byte that is packed first.
  Count first_offset() const { return first_offset_; }
  // Returns the true bounds of one element: the range of offsets in which its data lies.
  Interval data() const { return data_; }
  // Returns the true bounds of `count` consecutive elements.
  Interval data(Count count) const { return count == 0 || size_ == 0 ? Interval{} : data_.repeated(count, extent_); }

  // Whether `count` elements are one run of bytes, in order.
  bool is_contiguous(Count count) const { return is_dense_ && (likely(extent_ == size_) || count <= 1); }
  // Whether the structure alone shows that no byte of one element is covered twice.
  bool is_plainly_disjoint() const { return is_plainly_disjoint_; }

  const Basic* as_basic() const { return basic_; }
  const char* f90_name() const { return f90_name_; }
  // Returns the predefined type of all the layout's data, or null if the layout has no data or mixes types.
  const Layout* unit() const { return unit_; }

  // The list has only blocks that hold data.
  const std::vector<Block>& block_list() const { return blocks_; }
  Count repeats() const { return repeats_; }
  Count stride() const { return stride_; }
  Count bytes_per_repeat() const { return bytes_per_repeat_; }

  // Returns the number of basic elements in the first `bytes` of packed data, or nullopt if those end inside an
  // element.
  std::optional<Count> elements_in(Count bytes) const;
  // Returns the packed size of the first `elements` basic elements.
  Count bytes_in(Count elements) const;

  // The layout has displacements in bytes, which can lead from one variable to another.
  mutable bool may_span_variables = false;
  // A cache for find_overlap(): up to this many elements are known not to overlap.
  mutable Count disjoint_up_to = 0;
  // A cache for the observer, which is zero until the observer sets it.
  mutable std::uint32_t observer_cache = 0;

 private:
  Layout() = default;
  static Ref<Layout> compose(Count repeats, Count stride, std::vector<Block> blocks);
  void add_block(Block& block);
  void repeat(Count repeats, Count stride);
  void set_bounds();

  const Basic* basic_ = nullptr;
  const char* f90_name_ = nullptr;
  const Layout* unit_ = nullptr;
  std::vector<Block> blocks_;
  Slicer slicer_;
  Count scattered_length_ = 1;
  Count repeats_ = 1;
  Count stride_ = 0;
  Count bytes_per_repeat_ = 0;
  Count size_ = 0;
  Count elements_ = 0;
  Count alignment_ = 1;
  Interval data_;
  Count first_offset_ = 0;
  // Bounds set by MPI_Type_create_resized, here or in a part, override those of the data.
  std::optional<Interval> markers_;
  Count lower_bound_ = 0;
  Count extent_ = 0;
  // The data of one element is a single run, in packing order.
  bool is_dense_ = true;
  bool is_plainly_disjoint_ = true;
};

}  // namespace strictmpi
