// Validates the requests and partition numbers of partitioned communication (MPI_Pready, MPI_Parrived and their
// variants).
#pragma once

#include "checks/common/name.h"
#include "runtime/p2p/partitioned.h"

namespace strictmpi::checks {

Partitioned& partitioned(Request& request, Partitioned::Side side, Name name);

void not_at_bottom(const Buffer& buffer);
// Reports a count of zero, which common MPIs accept.
void some_partitions(Count partitions, Name name);
// Tells the monitor of the request that is being made, so that it can report one that never gets a partner.
void await_partner(Partitioned::Side side, const Route& route);

// Checks that the send is active, and that each partition is being marked as ready for the first time.
void can_mark(const Partitioned& send, const Counts& partitions);
Counts partitions(Counts values, const Partitioned& request, Name name);
Counts partition_range(Count lowest, Count highest);

}  // namespace strictmpi::checks
