// The sender's side of point-to-point communication. protocol.h shows the packets. MPI_Isend takes these steps:
//
// 1. make_send() creates an inactive Send request, and started() (requests/request.h) calls its begin().
// 2. Send::begin() sends the envelope through the engine's outbox. An eager message carries its data along. A
//    rendezvous message carries only the data's address, and perhaps that of a staged copy (staging.h).
// 3. The outbox (progress/outbox.h) hands the packet to the transport. The receiver's progress engine
//    (progress/engine.h) takes it from there, and the envelope is matched with a receive; see receive.h.
// 4. The receiver confirms that it has the data, with a receipt or a SendReply (acknowledgements.cpp). Or it asks for
//    the data with a ClearToSend, and Send::stream() or Send::send_bulk() sends it (rendezvous.cpp).
// 5. Send::finish() completes the request, and MPI_Wait can return.
//
// A standard or ready send may be released, which completes the request before step 5; see held_send.h.
// A repeated MPI_Send may return after step 2; see deferred_send.h.
#pragma once

#include "runtime/datatypes/buffer.h"
#include "runtime/p2p/route.h"
#include "runtime/progress/packet.h"
#include "runtime/requests/request.h"

namespace strictmpi {

enum class SendMode {
  // A standard send is held: it completes when it is matched, or when the program has waited a while for it.
  kStandard,
  kSynchronous,
  kReady,
  kBuffered,
  // A send of the library's own, which completes as early as it can. An eager one needs no reply.
  kInternal,
};

// See allocate_request() for `is_watched`.
Ref<Request> make_send(SendMode mode, const Buffer& data, const Route& route, bool is_watched = false);
// Like make_send(), but sends from a copy of the data that this call takes. The receiver also learns `reception`.
Ref<Request> make_send_of_copy(SendMode mode, const Buffer& data, const Route& route, ClockEpoch reception = {});

// Counts a started send from make_send_of_copy() towards flow control, since the program will not wait for it.
void charge_flow_control(Request& send);

// One of the program's messages that no receive has matched, as far as this rank knows.
struct UnmatchedSend {
  const Call& call;
  const Route& route;
  Count bytes;
  // Setting this flag leaves the message out of later results of unmatched_sends().
  bool& is_reported_lost;
};

// Returns the unmatched sends, oldest first.
std::vector<UnmatchedSend> unmatched_sends();

}  // namespace strictmpi
