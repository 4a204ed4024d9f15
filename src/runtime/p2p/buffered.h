// Buffered sends (MPI_Bsend). The request copies the data, accounts for it in the attached buffer, starts a standard
// send of the copy and completes at once.
#pragma once

#include "runtime/datatypes/buffer.h"
#include "runtime/p2p/route.h"

namespace strictmpi {

Ref<Request> make_buffered_send(Buffer data, const Route& route);

}  // namespace strictmpi
