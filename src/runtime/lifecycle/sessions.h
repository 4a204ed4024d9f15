// MPI_Session_init and MPI_Session_finalize. Any number of sessions can be open, before, beside or after MPI_Init.
#pragma once

#include "runtime/communicators/session.h"

namespace strictmpi {

Ref<Session> session_init(Errhandler& errhandler);
// Waits for the processes that the session's communicators still connect.
void session_finalize(Session& session);

}  // namespace strictmpi
