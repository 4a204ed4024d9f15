// Property tests of the subarray and darray constructors, against a cell-by-cell enumeration of the array.

#include <functional>
#include <numeric>

#include "runtime/datatypes/runs.h"
#include "runtime/datatypes/type_model.h"

namespace strictmpi {
namespace {

Count product(const Counts& factors) {
  return std::accumulate(factors.begin(), factors.end(), Count{1}, std::multiplies());
}

Order random_order() {
  return pick(0, 1) == 0 ? Order::kC : Order::kFortran;
}

Counts coordinates_of(Count position, const Counts& sizes, Order order) {
  Counts coordinates(sizes.size());
  for (std::size_t step = 0; step < sizes.size(); ++step) {
    const std::size_t dimension = order == Order::kC ? sizes.size() - 1 - step : step;
    coordinates[dimension] = position % sizes[dimension];
    position /= sizes[dimension];
  }
  return coordinates;
}

// Asserts that `type`, whose elements are bytes, has exactly the cells of the array for which `is_selected` holds in
// every dimension.
void assert_selects(const Datatype& type, const Counts& sizes, Order order, auto is_selected) {
  Counts expected;
  for (Count position = 0; position < product(sizes); ++position) {
    const Counts coordinates = coordinates_of(position, sizes, order);
    bool is_in = true;
    for (std::size_t dimension = 0; dimension < sizes.size(); ++dimension) {
      is_in &= is_selected(dimension, coordinates[dimension]);
    }
    if (is_in) expected.push_back(position);
  }
  Counts actual;
  for_each_run(*type.layout, 0, 0, type.layout->size(), [&](Address start, Count length) {
    for (Count cell = 0; cell < length; ++cell) actual.push_back(start + cell);
  });
  RC_ASSERT(actual == expected);
  RC_ASSERT(type.layout->lower_bound() == 0);
  RC_ASSERT(type.layout->extent() == product(sizes));
}

TEST(Subarray, SelectsTheCellsInsideItsBox) {
  expect_property(500, [] {
    Counts sizes;
    Counts subsizes;
    Counts starts;
    for (int dimension = pick(1, 3); dimension > 0; --dimension) {
      const int size = pick(1, 5);
      const int subsize = pick(0, size);
      sizes.push_back(size);
      subsizes.push_back(subsize);
      starts.push_back(pick(0, size - subsize));
    }
    const Order order = random_order();
    assert_selects(*type_subarray(sizes, subsizes, starts, order, byte_datatype()), sizes, order,
                   [&](std::size_t dimension, Count index) {
                     return index >= starts[dimension] && index < starts[dimension] + subsizes[dimension];
                   });
  });
}

TEST(Darray, SelectsTheCellsThatAreDealtToItsRank) {
  expect_property(500, [] {
    DistributedArray array;
    Counts dealt;
    for (int dimension = pick(1, 3); dimension > 0; --dimension) {
      const auto distribution = static_cast<Distribution>(pick(0, 2));
      const int size = pick(1, 9);
      const int processes = distribution == Distribution::kNone ? 1 : pick(1, 3);
      const int by_default = distribution == Distribution::kCyclic ? 1 : (size + processes - 1) / processes;
      const int block = by_default + pick(0, 2);
      array.sizes.push_back(size);
      array.distributions.push_back(distribution);
      array.processes.push_back(processes);
      array.block_sizes.push_back(block == by_default ? kDefaultBlockSize : block);
      dealt.push_back(block);
    }
    const Count size = product(array.processes);
    const Count rank = pick(0, static_cast<int>(size) - 1);
    const Counts place = coordinates_of(rank, array.processes, Order::kC);
    const Order order = random_order();
    assert_selects(*type_darray(size, rank, array, order, byte_datatype()), array.sizes, order,
                   [&](std::size_t dimension, Count index) {
                     return index / dealt[dimension] % array.processes[dimension] == place[dimension];
                   });
  });
}

}  // namespace
}  // namespace strictmpi
