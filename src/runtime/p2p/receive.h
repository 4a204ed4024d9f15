// The receiver's side of point-to-point communication: receives and matched receives. protocol.h shows the
// packets, and send.h the sender's side. A message takes these steps:
//
// 1. The engine dispatches an EagerMessage or a RendezvousRequest to its handler in receive.cpp.
// 2. match_incoming() looks for a posted receive (matching.h). If there is none, the message is queued as an unexpected
//    message, where Receive::begin() finds it later.
// 3. Receive::accept() has the observer check the match, and gets the data. Eager data is unpacked from the packet.
//    Rendezvous data is read from a staged copy or the sender's memory, or else requested with a ClearToSend and
//    passed to Receive::accept_chunk() as it arrives (rendezvous.cpp).
// 4. Unless it has sent a ClearToSend, the receiver acknowledges the message with a receipt or a SendReply, which
//    completes the send.
// 5. The receive completes once it has all the data, and any mismatch details that it has requested from the sender.
#pragma once

#include "runtime/datatypes/buffer.h"
#include "runtime/p2p/message.h"
#include "runtime/p2p/route.h"
#include "runtime/requests/request.h"

namespace strictmpi {

// See allocate_request() for `is_watched`.
Ref<Request> make_receive(const Buffer& buffer, const Route& route, bool is_watched = false);
// Consumes the message and the program's handle to it.
Ref<Request> make_matched_receive(const Buffer& buffer, Message& message);

inline constexpr Status kProcNullStatus{.source = kProcNull};

// Matches the messages that were delayed for the scheduler, as far as it now allows.
void match_delayed_messages();

// Returns whether any matched receive still waits for data or mismatch details from its sender.
bool is_receiving_data();

}  // namespace strictmpi
