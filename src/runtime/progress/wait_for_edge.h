// The edges that a waiting thread adds to the wait-for graph, for deadlock detection. A wait is an OR of ANDs: it ends
// once all the edges of any one alternative are satisfied.
#pragma once

#include "runtime/base/rank_set.h"
#include "runtime/calls/call.h"
#include "runtime/protocol/channel.h"
#include "runtime/protocol/edge_kind.h"

namespace strictmpi {

class Comm;

// Something that a wait cannot end without, and that only one of the program's MPI calls can bring about.
struct WaitForEdge {
  EdgeKind kind;
  // `comm` is null if the edge leads to this process's own threads.
  const Comm* comm;
  // The ranks of `comm` that are waited for, as the channel numbers them.
  RankRange ranks;
  Count tag = 0;
  // The ranks of a collective that even an MPI which does not synchronize has to wait for.
  RankRange essential = {};
  // The call that started the operation, if there is one.
  const Call* started = nullptr;
  Channel channel = Channel::kProgram;
};

// Edges that must all be satisfied. With no edges, the library will end the wait by itself.
using WaitForEdges = std::vector<WaitForEdge>;
// Sets of edges, of which any one ends the wait.
using Alternatives = std::vector<WaitForEdges>;

}  // namespace strictmpi
