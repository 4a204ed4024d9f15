// Rules for making and freeing communicators that the calls' own consistency rounds cannot express.
#pragma once

#include "runtime/communicators/comm.h"

namespace strictmpi::checks {

// The next two functions are collective, and are called once the communicator has been made.

// For MPI_Comm_create: a rank that is not in its group has to give the same one as the members, and all ranks on one
// side of an intercommunicator give the same.
void groups_agree(Comm& parent, const Members& group);
// For MPI_Dist_graph_create_adjacent: both ends of an edge give it the same weight.
void weights_agree(Comm& graph);

// Whether all ranks are known to run with --pedantic, which those of another job may not.
bool are_all_pedantic(const Comm& comm);
// With --pedantic, makes MPI_Comm_free wait for the other ranks, as the standard allows.
void freed_by_all(Comm& comm);

// Marks a constructor's tag as taken while the call lasts, and reports another thread's call that has the same one.
class TagInUse {
 public:
  TagInUse(const Members& group, std::uint64_t tag);
  TagInUse(const TagInUse&) = delete;
  ~TagInUse();

 private:
  const std::uint64_t tag_;
  const Call& call_ = current_call();
};

}  // namespace strictmpi::checks
