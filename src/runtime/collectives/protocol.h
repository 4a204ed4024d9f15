#pragma once

#include "runtime/comms/comm.h"
#include "runtime/progress/packet.h"

namespace strictmpi {

// A communicator's context, and the number of a collective on it.
struct Meeting {
  Context context;
  Count number;

  friend bool operator==(Meeting, Meeting) = default;

  std::uint64_t digest() const { return context * 0x100000001b3 + number; }
};

// The sum of some ranks' fingerprints. Their cargo follows.
struct Ballot {
  static constexpr PacketType kType = PacketType::kBallot;

  Meeting meeting;
  std::uint64_t balance;
};

// Ends a letter to the first rank, after the ranks have disagreed.
struct Testimony {
  static constexpr PacketType kType = PacketType::kTestimony;

  Meeting meeting;
  int rank;
};

// The first rank's verdict. It ends a letter with the problem's message.
struct Ruling {
  static constexpr PacketType kType = PacketType::kRuling;
  static constexpr int kNoProblem = -1;

  Meeting meeting;
  // In the catalogue.
  int entry = kNoProblem;
  ErrorClass error_class = {};
  bool is_refused = false;
};

void on_packet(Peer sender, const Ballot& ballot, Bytes data);
void on_packet(Peer sender, const Testimony& testimony, Bytes data);
void on_packet(Peer sender, const Ruling& ruling, Bytes data);

}  // namespace strictmpi
