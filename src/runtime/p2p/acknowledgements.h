// How the sender learns of a match. An eager message within a host mostly gets a receipt (transport/receipts.h). Other
// messages get a reply, and those that say no more than a receipt are sent in batches.
#pragma once

#include <span>

#include "runtime/clocks/vector_clock.h"
#include "runtime/p2p/protocol.h"

namespace strictmpi {

// Sends a reply at once. `releases` are those that happen before the posting of the receive.
void reply(Peer sender, SendReply::Result result, std::span<const Cookie> sends, const VectorClock& releases = {});

}  // namespace strictmpi
