#include "runtime/topologies/topology.h"

#include "runtime/base/hash_tables.h"

#include <numeric>

namespace strictmpi {

Count Grid::size() const {
  return std::accumulate(sizes.begin(), sizes.end(), Count{1}, checked_multiply);
}

Counts Grid::coordinates_of(int rank) const {
  Counts coordinates(sizes.size());
  for (Count dimension = std::ssize(sizes) - 1, rest = rank; dimension >= 0; rest /= sizes[dimension--]) {
    coordinates[dimension] = rest % sizes[dimension];
  }
  return coordinates;
}

int Grid::rank_at(const Counts& coordinates) const {
  Count rank = 0;
  for (std::size_t dimension = 0; dimension < sizes.size(); ++dimension) {
    const Count size = sizes[dimension];
    const Count wrapped = (coordinates[dimension] % size + size) % size;
    if (wrapped != coordinates[dimension] && periods[dimension] == 0) return kProcNull;
    rank = rank * size + wrapped;
  }
  return static_cast<int>(rank);
}

int Grid::shifted(int rank, Count dimension, Count distance) const {
  Counts coordinates = coordinates_of(rank);
  coordinates[dimension] += distance;
  return rank_at(coordinates);
}

Ranks Graph::neighbours_of(int rank) const {
  return {edges.begin() + (rank == 0 ? 0 : ends[rank - 1]), edges.begin() + ends[rank]};
}

Neighbours::Neighbours(Ranks ranks, Counts weights, Ranks order)
    : ranks(std::move(ranks)), weights(std::move(weights)) {
  HashMap<int, int> turns;
  for (int index = 0; index < size(); ++index) {
    const int block = order.empty() ? index : order[index];
    const int peer = this->ranks[block];
    if (peer == kProcNull) continue;
    edges.push_back({peer, turns[peer]++});
    blocks.push_back(block);
  }
}

}  // namespace strictmpi
