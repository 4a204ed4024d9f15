// The receiver's replies. Most say only that a message is matched, and those are sent in batches.
#pragma once

#include <span>

#include "runtime/clocks/vector_clock.h"
#include "runtime/p2p/protocol.h"

namespace strictmpi {

// In both functions, `releases` are those that happen before the posting of the receive.
void reply(Peer sender, SendReply::Result result, std::span<const Cookie> sends, const VectorClock& releases = {});
// Adds a reply to the batch, which send_acknowledgements() sends at the latest.
void acknowledge(Peer sender, Cookie send, const VectorClock& releases);

}  // namespace strictmpi
