// Tracks which processes are connected, in the standard's sense, and disconnects them. Processes that share a
// communicator stay connected until it is disconnected, even if it is freed, and they finalize together. MPI_COMM_WORLD
// connects its own members; any other set of processes gets a connection record.
#pragma once

#include "runtime/communicators/comm.h"

namespace strictmpi {

// Records that the members of a new communicator are connected.

void add_connection(const Comm& comm);

// Disconnects the communicator, collectively. On return, nothing that was sent on it is still in flight.
void disconnect(Comm& comm);

// Does what disconnect() does for all connections that this process has through a session, or through MPI_Init.
void disconnect_all(SessionId session);

// Returns the processes of other jobs that this process is connected to.
std::vector<Peer> connected_processes_of_other_jobs();

}  // namespace strictmpi
