#include "runtime/datatypes/arrays.h"

#include <algorithm>

#include "generated/catalogue.h"

namespace strictmpi {
namespace {

using enum Recipe::Role;

// The indices selected in one dimension of `size`: from `start` on, `length` indices out of every `period`.
struct Selection {
  Count size;
  Count start;
  Count length;
  Count period;
};

LayoutRef select(const Selection& selection, const LayoutRef& element) {
  const auto [size, start, length, period] = selection;
  const Count extent = element->extent();
  const Count whole_extent = checked_multiply(size, extent);

  const Count remaining = std::max<Count>(size - start, 0);
  const Count whole_blocks = remaining < length ? 0 : (remaining - length) / period + 1;
  const Count tail_start = checked_add(start, checked_multiply(whole_blocks, period));
  std::vector<Layout::Block> blocks;
  if (whole_blocks > 0) {
    const Count stride = checked_multiply(period, extent);
    blocks.push_back({start * extent, 1, Layout::strided(whole_blocks, stride, {0, length, element})});
  }
  if (tail_start < size) blocks.push_back({tail_start * extent, size - tail_start, element});
  return Layout::resized(Layout::blocks(std::move(blocks)), 0, whole_extent);
}

LayoutRef select_all(std::vector<Selection> dimensions, Order order, LayoutRef layout) {
  if (std::ssize(dimensions) > Datatype::kMaxNesting) refuse(problem::ResourceNesting{.limit = Datatype::kMaxNesting});
  if (order == Order::kC) std::ranges::reverse(dimensions);
  for (const Selection& dimension : dimensions) layout = select(dimension, layout);
  return layout;
}

Count block_size(const DistributedArray& array, std::size_t dimension) {
  const Count size = array.sizes[dimension];
  const Distribution distribution = array.distributions[dimension];
  if (distribution == Distribution::kNone) return size;
  if (array.block_sizes[dimension] != kDefaultBlockSize) return array.block_sizes[dimension];
  return distribution == Distribution::kCyclic ? 1 : (size - 1) / array.processes[dimension] + 1;
}

}  // namespace

Ref<Datatype> type_subarray(const Counts& sizes, const Counts& subsizes, const Counts& starts, Order order,
                            Datatype& old) {
  std::vector<Selection> dimensions;
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    dimensions.push_back({sizes[index], starts[index], subsizes[index], sizes[index]});
  }
  Recipe recipe{Combiner::kSubarray,
                {{kInteger, {std::ssize(sizes)}},
                 {kCount, sizes},
                 {kCount, subsizes},
                 {kCount, starts},
                 {kOrder, {static_cast<Count>(order)}}},
                {old}};
  return make_ref<Datatype>(select_all(std::move(dimensions), order, old.layout), std::move(recipe));
}

Ref<Datatype> type_darray(Count size, Count rank, const DistributedArray& array, Order order, Datatype& old) {
  std::vector<Selection> dimensions;
  Counts distributions;
  // The grid of processes is in row-major order, whatever the order of the array.
  Count ranks_per_step = size;
  for (std::size_t index = 0; index < array.sizes.size(); ++index) {
    const Count processes = array.processes[index];
    ranks_per_step /= processes;
    const Count coordinate = rank / ranks_per_step % processes;
    const Count length = block_size(array, index);
    dimensions.push_back(
        {array.sizes[index], checked_multiply(coordinate, length), length, checked_multiply(processes, length)});
    distributions.push_back(static_cast<Count>(array.distributions[index]));
  }
  Recipe recipe{Combiner::kDarray,
                {{kInteger, {size, rank, std::ssize(array.sizes)}},
                 {kCount, array.sizes},
                 {kDistribution, distributions},
                 {kBlockSize, array.block_sizes},
                 {kInteger, array.processes},
                 {kOrder, {static_cast<Count>(order)}}},
                {old}};
  return make_ref<Datatype>(select_all(std::move(dimensions), order, old.layout), std::move(recipe));
}

}  // namespace strictmpi
