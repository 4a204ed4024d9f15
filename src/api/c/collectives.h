// Helpers for the API table's collectives and topologies: which arguments are significant, and how a topology's
// arguments are read.
#pragma once

#include "api/c/arguments.h"
#include "checks/arguments/buffers.h"
#include "checks/arguments/topologies.h"
#include "runtime/topologies/constructors.h"

namespace strictmpi::api {

// A blocking collective reads the program's send buffer directly. The nonblocking and persistent forms shadow this
// function with a local InputCopy named `input`.
template <class SendBuffers>
const SendBuffers& input(const SendBuffers& buffers) {
  return buffers;
}

// The next three functions decide which arguments of a rooted collective are significant on this rank.

inline bool is_root(int root, const Comm& comm) {
  return comm.is_inter() ? root == kRoot : root == comm.rank();
}

// On an intercommunicator, the root's group has no part of its own.
inline bool has_own_part(int root) {
  return root >= 0;
}

inline bool takes_part(int root) {
  return root != kProcNull;
}

inline bool is_leader(int leader, const Group& group) {
  return group.members.rank_of(job().self) == leader;
}

inline const Grid& grid_of(const Comm& comm) {
  return comm.topology->grid;
}

inline const Graph& graph_of(const Comm& comm) {
  return comm.topology->graph;
}

inline const Neighbours& sources_of(const Comm& comm) {
  return comm.topology->sources;
}

inline const Neighbours& destinations_of(const Comm& comm) {
  return comm.topology->destinations;
}

inline Ranks nodes(const int* raw, Count length, Name name) {
  const std::span<const int> given = checks::array(raw, length, name);
  return {given.begin(), given.end()};
}

inline Weights edge_weights(const int* raw, Count length, Name name) {
  if (raw == MPI_UNWEIGHTED) return std::nullopt;
  if (raw == MPI_WEIGHTS_EMPTY && length > 0)
    checks::refuse_constant("MPI_WEIGHTS_EMPTY", "MPI_UNWEIGHTED", name, ErrorClass::kArg);
  return checks::all_non_negative(integers(raw, length, name), name, ErrorClass::kArg);
}

inline ArrayOut<int> edge_weights_out(int* raw, Count length, const Comm& comm, Name name) {
  const bool is_unwanted = raw == MPI_UNWEIGHTED || raw == MPI_WEIGHTS_EMPTY || !comm.topology->is_weighted;
  return {raw, is_unwanted ? 0 : length, name};
}

}  // namespace strictmpi::api
