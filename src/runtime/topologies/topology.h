// The virtual topology that a communicator can have. Every kind is reduced to this rank's two lists of neighbours, its
// sources and its destinations. A topology never changes, so duplicates of a communicator share it.
#pragma once

#include "runtime/collectives/arguments.h"

namespace strictmpi {

// A Cartesian grid, whose ranks count in row-major order.
struct Grid {
  Count size() const;
  Counts coordinates_of(int rank) const;
  // Returns kProcNull beyond the edge of a dimension that is not periodic.
  int rank_at(const Counts& coordinates) const;
  int shifted(int rank, Count dimension, Count distance) const;

  Counts sizes;
  // Each entry is 1 if the dimension is periodic, and otherwise 0.
  Counts periods;
};

// A graph in the form that MPI_Graph_create takes. `ends` is that function's `index`.
struct Graph {
  Ranks neighbours_of(int rank) const;

  Counts ends;
  Ranks edges;
};

// A rank's sources, or its destinations.
struct Neighbours {
  // `order` lists the blocks of a buffer in the order in which their messages travel. If it is empty, they travel in
  // the order of `ranks`.
  explicit Neighbours(Ranks ranks = {}, Counts weights = {}, Ranks order = {});

  int size() const { return static_cast<int>(ranks.size()); }

  Ranks ranks;
  Counts weights;
  // The edges to the neighbours other than MPI_PROC_NULL, and for each edge the index of its block in a buffer.
  std::vector<Edge> edges;
  Ranks blocks;
};

enum class TopologyKind { kNone, kCartesian, kGraph, kDistributedGraph };

struct Topology {
  TopologyKind kind;
  Neighbours sources;
  Neighbours destinations;
  Grid grid = {};
  Graph graph = {};
  bool is_weighted = false;
};

inline TopologyKind topology_kind(const Comm& comm) {
  return comm.topology ? comm.topology->kind : TopologyKind::kNone;
}

// Ranks are never reordered, so a topology takes the first `nodes` ranks. Returns kUndefined for the other ranks.
inline int rank_in_topology(const Comm& comm, Count nodes) {
  return comm.rank() < nodes ? comm.rank() : kUndefined;
}

}  // namespace strictmpi
