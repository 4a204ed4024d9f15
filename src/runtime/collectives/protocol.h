// The packets of the consistency round (consistency_round.h). Data that is not piggybacked on the round travels as
// point-to-point messages on Channel::kCollective.
#pragma once

#include "runtime/communicators/comm.h"
#include "runtime/progress/dispatch.h"

namespace strictmpi {

// A communicator's context, and the number of a collective on it.
struct CollectiveId {
  Context context;
  Count number;

  friend bool operator==(CollectiveId, CollectiveId) = default;

  std::uint64_t digest() const { return context * 0x100000001b3 + number; }
};

// The sum of some ranks' fingerprints. The piggybacked payload of those ranks follows this header.
struct RoundMessage {
  static constexpr PacketType kType = PacketType::kRoundMessage;

  CollectiveId id;
  std::uint64_t fingerprint_sum;
};

// The header of a fragmented message with one rank's mismatch details. Each rank sends one to the first rank if the sum
// is not zero.
struct MismatchDetails {
  static constexpr PacketType kType = PacketType::kMismatchDetails;

  CollectiveId id;
  int rank;
};

// The first rank's verdict, as the header of a fragmented message that holds the problem's text.
struct RoundVerdict {
  static constexpr PacketType kType = PacketType::kRoundVerdict;
  static constexpr int kNoProblem = -1;

  CollectiveId id;
  // The problem's index in the catalogue.
  int entry = kNoProblem;
  ErrorClass error_class = {};
  bool is_refused = false;
};

void on_packet(Peer sender, const RoundMessage& round_message, Bytes data);
void on_packet(Peer sender, const MismatchDetails& details, Bytes data);
void on_packet(Peer sender, const RoundVerdict& round_verdict, Bytes data);

inline void register_collective_packets() {
  register_packets<RoundMessage, MismatchDetails, RoundVerdict>();
}

}  // namespace strictmpi
