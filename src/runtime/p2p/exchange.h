// MPI_Sendrecv and MPI_Sendrecv_replace: a standard send and a receive as one request, whose status is the receive's.
#pragma once

#include "runtime/datatypes/buffer.h"
#include "runtime/p2p/route.h"

namespace strictmpi {

Ref<Request> make_exchange(const Buffer& outgoing, const Route& to, const Buffer& incoming, const Route& from);
// Sends from a copy of `buffer`, so that the receive can overwrite it.
Ref<Request> make_replacing_exchange(const Buffer& buffer, const Route& to, const Route& from);

}  // namespace strictmpi
