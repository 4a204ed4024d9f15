// A repeated MPI_Send of an eager message returns at once, and the wait for its match is deferred to the rank's next
// call. That call finishes the send before it does anything that other ranks can see, so the log of blocking points is
// the same as if MPI_Send had waited.
//
// Such a send mostly needs no reply. A receiver on the same host gives a receipt instead (Transport::give_receipt()),
// which also travels with its answer. So MPI_Recv from that rank is posted before the send is finished, but takes no
// message until the receipt is there.
#pragma once

#include "runtime/progress/packet.h"
#include "runtime/requests/request.h"

namespace strictmpi {

struct DeferredSend {
  // The request has a reference for this pointer, which is null if no send is deferred.
  Request* request = nullptr;
  Peer receiver;
  bool has_receipt = false;
};
inline constinit DeferredSend deferred_send;

// If this function returns true, the caller has to send a message with kDeferredBit, and to set `deferred_send`.
bool begin_deferred_send(Peer receiver);

// Looks for the receipt. `is_receivers_packet` says that a packet from the receiver is being dispatched.
bool has_receipt_for_deferred_send(bool is_receivers_packet);
// Makes progress for a short time, until the receipt or a reply has come or `receive` is no longer posted.
void poll_for_receipt(const Request* receive);

// Waits for the send as MPI_Send would have, and logs the wait.
void finish_deferred_send();

}  // namespace strictmpi
