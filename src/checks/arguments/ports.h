// Checks the arguments of the calls that connect processes. Each check only reports.
#pragma once

#include <string_view>

#include "runtime/communicators/comm.h"
#include "runtime/objects/info.h"

namespace strictmpi::checks {

// Checks the hint ip_address of MPI_Open_port.
void names_own_address(const Hints& hints);
// Called after a port has been closed or a name published for it.
void not_published_while_closed(std::string_view port);
// Carries MPI_Comm_join out, since whether the processes were connected shows only afterwards.
Ref<Comm> checked_join(int socket);

}  // namespace strictmpi::checks
