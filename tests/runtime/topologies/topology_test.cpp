// Property tests of MPI_Dims_create's factoring and of the arithmetic of Cartesian grids.

#include "runtime/topologies/topology.h"

#include <algorithm>
#include <numeric>

#include "property.h"
#include "runtime/topologies/dimensions.h"

namespace strictmpi {
namespace {

// Returns the least difference between the largest and the smallest factor, by trying all factorizations.
Count least_spread(Count nodes, int dimensions, Counts factors = {}) {
  if (dimensions == 1) {
    factors.push_back(nodes);
    return std::ranges::max(factors) - std::ranges::min(factors);
  }
  Count least = INT64_MAX;
  factors.push_back(0);
  for (Count factor = 1; factor <= nodes; ++factor) {
    factors.back() = factor;
    if (nodes % factor == 0) least = std::min(least, least_spread(nodes / factor, dimensions - 1, factors));
  }
  return least;
}

TEST(Dimensions, AreAsCloseAsTheyCanBe) {
  expect_property(300, [] {
    const Count nodes = pick(1, 1000);
    const int dimensions = pick(1, 4);
    const Counts sizes = balanced_dimensions(nodes, Counts(dimensions));
    RC_ASSERT(std::reduce(sizes.begin(), sizes.end(), Count{1}, std::multiplies()) == nodes);
    RC_ASSERT(std::ranges::is_sorted(sizes, std::greater()));
    RC_ASSERT(sizes.front() - sizes.back() == least_spread(nodes, dimensions));
  });
}

Grid random_grid() {
  Grid grid;
  for (int dimensions = pick(1, 4); dimensions > 0; --dimensions) {
    grid.sizes.push_back(pick(1, 4));
    grid.periods.push_back(pick(0, 1));
  }
  return grid;
}

TEST(Grid, CountsInRowMajorOrder) {
  expect_property(100, [] {
    const Grid grid = random_grid();
    Counts odometer(grid.sizes.size());
    for (int rank = 0; rank < grid.size(); ++rank) {
      RC_ASSERT(grid.coordinates_of(rank) == odometer);
      RC_ASSERT(grid.rank_at(odometer) == rank);
      for (Count wheel = std::ssize(odometer) - 1; wheel >= 0 && ++odometer[wheel] == grid.sizes[wheel]; --wheel) {
        odometer[wheel] = 0;
      }
    }
  });
}

TEST(Grid, ShiftsStepByStep) {
  expect_property(300, [] {
    const Grid grid = random_grid();
    const int rank = pick(0, static_cast<int>(grid.size()) - 1);
    const int dimension = pick(0, static_cast<int>(grid.sizes.size()) - 1);
    const int distance = pick(-9, 9);
    const Count length = grid.sizes[dimension];
    Counts place = grid.coordinates_of(rank);
    const bool falls_off = place[dimension] + distance < 0 || place[dimension] + distance >= length;
    for (int step = 0; step < std::abs(distance); ++step) {
      place[dimension] = (place[dimension] + (distance > 0 ? 1 : length - 1)) % length;
    }
    const int expected = falls_off && grid.periods[dimension] == 0 ? kProcNull : grid.rank_at(place);
    RC_ASSERT(grid.shifted(rank, dimension, distance) == expected);
  });
}

}  // namespace
}  // namespace strictmpi
