// One of the program's messages together with the receive that it has matched, as the observer checks them.
#pragma once

#include "runtime/clocks/vector_clock.h"
#include "runtime/datatypes/buffer.h"
#include "runtime/objects/observer.h"
#include "runtime/p2p/matching.h"

namespace strictmpi {

class ErrorTarget;

struct Match {
  Peer sender;
  Stamp stamp;
  Count bytes;
  // The message was unexpected: it arrived before the receive was posted.
  bool was_unexpected;
  const Buffer& buffer;
  const Call& receive;
  // The epoch of the receive's posting, and the clocks of the two calls. All are unset while clocks are not in use.
  ClockEpoch posted;
  const VectorClock& receivers_clock;
  const VectorClock& senders_clock;
  // The receive's communicator.
  const ErrorTarget* owner;
};

// What more the observer learns of a match once the rank has posted a receive with MPI_ANY_SOURCE.
struct MatchAfterWildcards {
  const Match& match;
  const MatchKey& wanted;
  const MatchKey& message;
  // The number of wildcard receives up to this receive, which is its own number if it is one.
  Count wildcards;
  bool was_probed;
  // The message's number (MessageEnd), unless it has only just arrived.
  std::optional<std::uint32_t> number;
};

}  // namespace strictmpi
