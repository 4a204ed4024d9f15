// Ports, and the calls that connect running jobs: MPI_Comm_accept, MPI_Comm_connect and MPI_Comm_join. A port's name
// identifies the process that opened it. No socket listens: a client writes its request into that process's inbox.
#pragma once

#include "runtime/communicators/comm.h"

namespace strictmpi {

std::string open_port();
void close_port(std::string_view name);
// Whether the name is that of a port which this process has opened and closed.
bool is_closed_port(std::string_view name);

// Returns the calls that opened the ports which are still open.
std::vector<Call> open_ports();

// The port's name is significant only at the root.
Ref<Comm> comm_accept(std::string_view name, int root, Comm& comm);
Ref<Comm> comm_connect(std::string_view name, const Hints& hints, int root, Comm& comm);

Ref<Comm> comm_join(int socket);

}  // namespace strictmpi
