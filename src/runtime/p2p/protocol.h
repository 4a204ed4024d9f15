#pragma once

#include "runtime/objects/observer.h"
#include "runtime/p2p/matching.h"
#include "runtime/progress/packet.h"
#include "runtime/transport/transport.h"

namespace strictmpi {

// A message up to this size travels with its envelope. A larger one stays with the sender until it is matched.
inline constexpr Count kEagerBytes = 8 << 10;
inline constexpr Count kSmallestChunk = 4 << 10;
inline constexpr Count kLargestChunk = 16 << 10;

// All of a message but its data.
struct Envelope {
  MatchKey key;
  // Zero if the sender wants no reply.
  Cookie transfer;
  Stamp stamp;
};

// Its data follows. With up to 8 bytes, it fills one cache line of an inbox.
struct SmallMessage {
  static constexpr PacketType kType = PacketType::kSmallMessage;

  Envelope envelope;
};

// A DataLocation follows.
struct LargeMessage {
  static constexpr PacketType kType = PacketType::kLargeMessage;

  Envelope envelope;
  Count bytes;
};

struct DataLocation {
  // Zero if the data is not contiguous.
  Address data;
  // A word that the sender sets before it lets the program have the buffer back. A receiver that still finds it
  // clear after reading has read the right data.
  Address withdrawn;
};

// What has become of some messages, whose transfers' cookies follow.
struct SendReply {
  static constexpr PacketType kType = PacketType::kSendReply;
  static constexpr bool kMayAwaitAnswer = true;

  enum class Fate : std::uint8_t {
    kReceived,
    kCancelled,
    // A matched probe has taken it, so it is too late to cancel. Only this one is not the receiver's last word.
    kProbed,
  };

  Fate fate;
};

// Asks for a large message's data in packets. No SendReply follows.
struct Pull {
  static constexpr PacketType kType = PacketType::kPull;

  Cookie transfer;
  Cookie receive;
  Count bytes;
  // With one, the data travels as a bulk, which an empty packet follows.
  Ticket ticket;
};

struct Data {
  static constexpr PacketType kType = PacketType::kData;

  Cookie receive;
  Count offset;
};

// Answered only if no receive has the message yet. Otherwise its ordinary reply settles it.
struct Cancel {
  static constexpr PacketType kType = PacketType::kCancel;

  MatchKey key;
  Cookie transfer;
};

// Asks the sender of a message to testify about it. It goes before the receiver's last word.
struct Inquiry {
  static constexpr PacketType kType = PacketType::kInquiry;

  Cookie transfer;
  Cookie receive;
};

// Ends a letter with the testimony.
struct Answer {
  static constexpr PacketType kType = PacketType::kAnswer;

  Cookie receive;
};

// Messages that are matched in one round of progress are acknowledged together, by this.
void send_acknowledgements();

void on_packet(Peer sender, const SmallMessage& message, Bytes data);
void on_packet(Peer sender, const LargeMessage& message, Bytes data);
void on_packet(Peer sender, const SendReply& reply, Bytes data);
void on_packet(Peer sender, const Pull& pull, Bytes data);
void on_packet(Peer sender, const Data& chunk, Bytes data);
void on_packet(Peer sender, const Cancel& cancel, Bytes data);
void on_packet(Peer sender, const Inquiry& inquiry, Bytes data);
void on_packet(Peer sender, const Answer& answer, Bytes data);

}  // namespace strictmpi
