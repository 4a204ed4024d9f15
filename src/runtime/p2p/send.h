#pragma once

#include "runtime/datatypes/buffer.h"
#include "runtime/p2p/route.h"
#include "runtime/requests/request.h"

namespace strictmpi {

enum class SendMode {
  // Held: it completes when it is matched, or when the program has waited for it for a second.
  kStandard,
  kSynchronous,
  kReady,
  kBuffered,
  // The library's own, which completes as early as it can.
  kInternal,
};

Ref<Request> make_send(SendMode mode, const Buffer& data, const Route& route);
// As make_send(), from a copy that is taken now.
Ref<Request> make_send_of_copy(SendMode mode, const Buffer& data, const Route& route);

// For a send of a copy that has been started: it counts as a Burden.
void leave_unattended(Request& send);

// One of the program's messages that no receive has matched, as far as this rank knows.
struct UnmatchedSend {
  const Call& call;
  const Route& route;
  Count bytes;
  // Set it to have the message left out from then on.
  bool& is_written_off;
};

// The oldest first.
std::vector<UnmatchedSend> unmatched_sends();

}  // namespace strictmpi
