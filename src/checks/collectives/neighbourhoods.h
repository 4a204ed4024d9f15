// With --pedantic, has all ranks of MPI_Neighbor_allgather or MPI_Neighbor_alltoall compare their type signatures, and
// not only those that an edge joins.
#pragma once

#include "runtime/collectives/arguments.h"
#include "runtime/datatypes/datatype.h"

namespace strictmpi::checks {

// Returns null without --pedantic.
std::shared_ptr<const ComparedArguments> same_blocks_everywhere(const Comm& comm, Count send_count,
                                                                const Datatype& send_type, Count receive_count,
                                                                const Datatype& receive_type);

}  // namespace strictmpi::checks
