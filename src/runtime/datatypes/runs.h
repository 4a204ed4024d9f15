// Enumerates the runs (contiguous ranges of memory) that hold a range of a buffer's packed data. A traversal can start
// at any packed offset without visiting the runs before it, so data can be transferred in fragments.
#pragma once

#include <algorithm>

#include "runtime/datatypes/layout.h"

namespace strictmpi {

// Calls `visit(address, bytes)` for each run, in packing order. A visitor that has equal_runs(address, bytes, stride,
// runs) gets equally spaced runs of equal length in one call.
template <class Visitor>
class RunWalker {
 public:
  explicit RunWalker(Visitor visit) : visit_(std::move(visit)) {}

  // Visits `bytes` of packed data, from `skip` on, of the consecutive elements that start at `base`.
  void elements(const Layout& layout, Address base, Count skip, Count bytes) {
    if (layout.is_contiguous(2)) return visit_(base + layout.data().begin + skip, bytes);
    if (layout.is_contiguous(1))
      return spaced_runs(layout.size(), layout.extent(), base + layout.data().begin, skip, bytes);
    tiles(layout.size(), layout.extent(), base, skip, bytes,
          [&](Address start, Count from, Count length) { one_element(layout, start, from, length); });
  }

 private:
  // Splits a range of packed data over tiles that each hold `size` bytes and lie `stride` apart.
  static void tiles(Count size, Count stride, Address base, Count skip, Count bytes, auto visit_tile) {
    if (skip >= size) {
      base += skip / size * stride;
      skip %= size;
    }
    while (true) {
      const Count length = std::min(bytes, size - skip);
      visit_tile(base, skip, length);
      bytes -= length;
      if (bytes == 0) return;
      skip = 0;
      base += stride;
    }
  }

  void spaced_runs(Count size, Count stride, Address base, Count skip, Count bytes) {
    if constexpr (requires { visit_.equal_runs(base, size, stride, bytes); }) {
      const Count before = std::min(bytes, (size - skip % size) % size);
      if (before > 0) visit_(base + skip / size * stride + skip % size, before);
      const Address first_whole = base + (skip + before) / size * stride;
      const Count whole = (bytes - before) / size;
      visit_.equal_runs(first_whole, size, stride, whole);
      if (const Count after = (bytes - before) % size; after > 0) visit_(first_whole + whole * stride, after);
    } else {
      tiles(size, stride, base, skip, bytes,
            [&](Address start, Count from, Count length) { visit_(start + from, length); });
    }
  }

  void one_element(const Layout& layout, Address base, Count skip, Count bytes) {
    const Layout::Block& first = layout.block_list().front();
    if (layout.block_list().size() == 1 && first.is_contiguous()) {
      const Address data = base + first.displacement + first.element->data().begin;
      return spaced_runs(layout.bytes_per_repeat(), layout.stride(), data, skip, bytes);
    }
    tiles(layout.bytes_per_repeat(), layout.stride(), base, skip, bytes,
          [&](Address start, Count from, Count length) { blocks(layout.block_list(), start, from, length); });
  }

  void blocks(const std::vector<Layout::Block>& list, Address base, Count skip, Count bytes) {
    auto block = skip == 0 ? list.begin() : std::ranges::upper_bound(list, skip, {}, &Layout::Block::bytes_before) - 1;
    for (skip -= block->bytes_before; bytes > 0; ++block) {
      const Count length = std::min(bytes, block->bytes() - skip);
      if (block->is_contiguous()) {
        visit_(base + block->displacement + block->element->first_offset() + skip, length);
      } else {
        elements(*block->element, base + block->displacement, skip, length);
      }
      bytes -= length;
      skip = 0;
    }
  }

  Visitor visit_;
};

// Visits the runs that hold `bytes` of packed data, beginning `skip` packed bytes into the elements at `base`.
void for_each_run(const Layout& layout, Address base, Count skip, Count bytes, auto visit) {
  if (bytes > 0) RunWalker(std::move(visit)).elements(layout, base, skip, bytes);
}

}  // namespace strictmpi
