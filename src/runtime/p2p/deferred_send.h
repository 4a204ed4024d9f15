// A repeated MPI_Send of an eager message returns at once, and the wait for its match is deferred to the rank's next
// call. That call finishes the send before it does anything that other ranks can see, so the log of blocking points is
// the same as if MPI_Send had waited.
//
// An answer follows the receipt closely. So MPI_Recv from the send's receiver is posted before the send is finished,
// but takes no message until the send is known to be no blocking point.
#pragma once

#include "runtime/p2p/matching.h"
#include "runtime/progress/packet.h"
#include "runtime/requests/request.h"

namespace strictmpi {

struct DeferredSend {
  // The request has a reference for this pointer, which is null if no send is deferred.
  Request* request = nullptr;
  Peer receiver;
  // The receive that has been posted ahead of the receipt, unless it has had to leave a message in the queue.
  const PostedEntry* early_receive = nullptr;
};
inline constinit DeferredSend deferred_send;

bool can_defer_send();
// Returns whether the early receive may take a message that has matched it.
bool may_take_answer();
// Waits for the send as MPI_Send would have, and logs the wait.
void finish_deferred_send();

}  // namespace strictmpi
