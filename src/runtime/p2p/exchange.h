#pragma once

#include "runtime/datatypes/buffer.h"
#include "runtime/p2p/route.h"

namespace strictmpi {

// A send and a receive as one request, whose status is the receive's.
Ref<Request> make_exchange(const Buffer& outgoing, const Route& to, const Buffer& incoming, const Route& from);
Ref<Request> make_replacing_exchange(const Buffer& buffer, const Route& to, const Route& from);

}  // namespace strictmpi
