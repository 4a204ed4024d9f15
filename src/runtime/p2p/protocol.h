// The packets of point-to-point communication. send.h describes the sender's side and receive.h the receiver's.
//
// The eager protocol, for messages of up to kEagerBytes:
//   sender -> receiver   EagerMessage: the envelope and the data
// Once a receive has matched the message, the receiver gives a receipt, which is no packet. If it cannot, then instead:
//   receiver -> sender   SendReply
//
// The rendezvous protocol, for larger messages:
//   sender -> receiver   RendezvousRequest: the envelope and the address of the data
// Once a receive has matched the message, the receiver reads the data from a staged copy (staging.h) or straight from
// the sender's memory, and then:
//   receiver -> sender   SendReply
// If there is no staged copy, and a buffer is not contiguous, the send has been released (held_send.h) or the transport
// cannot read, then instead:
//   receiver -> sender   ClearToSend
//   sender -> receiver   Data, once for each chunk, or a bulk transfer and one empty Data
//
// Unlike in most MPIs, the program's send waits for its match even if it is eager; held_send.h says why, and for how
// long. A repeated MPI_Send leaves that wait to the next call (deferred_send.h). The SendReply, receipt or ClearToSend
// is the receiver's final answer, after which it must not use the sender's cookie.
#pragma once

#include "runtime/objects/observer.h"
#include "runtime/p2p/matching.h"
#include "runtime/p2p/staging.h"
#include "runtime/progress/dispatch.h"
#include "runtime/scheduler/scheduler.h"
#include "runtime/transport/transport.h"

namespace strictmpi {

// A message up to this size is eager, and travels with its envelope. A larger one is a rendezvous message, whose data
// stays with the sender until it is matched.
inline constexpr Count kEagerBytes = 8 << 10;
// The bounds on the size of the chunks in which Data packets carry a rendezvous message.
inline constexpr Count kSmallestChunk = 4 << 10;
inline constexpr Count kLargestChunk = 16 << 10;

// Marks the cookie of a synchronous send, whose reply has to carry a happens-before clock. An envelope has no room for
// a field.
inline constexpr Cookie kSynchronousBit = 1;
// Marks the cookie of a send whose cancellation the scheduler wants to succeed, so that no receive may take it.
inline constexpr Cookie kWithheldBit = 2;
// Marks a cookie that is a Receipt, and not an address. The receiver may give that receipt instead of a reply.
inline constexpr Cookie kReceiptBit = 4;
inline constexpr Cookie kCookieBits = kSynchronousBit | kWithheldBit | kReceiptBit;
inline constexpr int kReceiptShift = 3;

inline Cookie cookie_of(Receipt receipt) {
  return static_cast<Cookie>(receipt) << kReceiptShift | kReceiptBit;
}

inline Receipt receipt_of(Cookie cookie) {
  return static_cast<Receipt>(cookie >> kReceiptShift);
}

// All of a message but its data.
struct Envelope {
  MatchKey key;
  // Stands for the sender's record (send_request.h), or is zero if the sender wants no reply.
  // It can include the bits above.
  Cookie send;
  Stamp stamp;
};

inline TraceEvent message_event(EventType type, OperationId operation, const MatchKey& key, bool is_special = false) {
  return {.type = type,
          .is_special = is_special,
          .operation = operation.serial,
          .source = key.source,
          .tag = key.tag,
          .key = key.context};
}

// The message's data follows this header. With up to 8 bytes of data, the packet fills one cache line of an inbox.
struct EagerMessage {
  static constexpr PacketType kType = PacketType::kEagerMessage;

  Envelope envelope;
};

// Announces a rendezvous message of `bytes`. A DataLocation follows this header.
struct RendezvousRequest {
  static constexpr PacketType kType = PacketType::kRendezvousRequest;

  Envelope envelope;
  Count bytes;
};

// Where the receiver can read the data by itself. The addresses are in the sender's memory.
struct DataLocation {
  // The start of the data, or zero if the data is not contiguous.
  Address data;
  // The address of a word that the sender sets before it lets the program have the buffer back. A receiver that still
  // finds the word clear after reading the data has read the right data.
  Address withdrawn;
  StagedData staged;
  // The program runs on while the send is pending, and so can store to the buffer by mistake.
  bool is_nonblocking;
};

// Reports what has become of one or more messages. The cookies of their sends follow this header.
struct SendReply {
  static constexpr PacketType kType = PacketType::kSendReply;
  static constexpr bool kMayAwaitAnswer = true;

  enum class Result : std::uint8_t {
    kReceived,
    kCancelled,
    // A matched probe has taken the message, so it is too late to cancel. Only this result is not a final reply.
    kProbed,
  };

  Result result;
};

// Asks the sender for the first `bytes` of a rendezvous message. No SendReply follows.
struct ClearToSend {
  static constexpr PacketType kType = PacketType::kClearToSend;

  Cookie send;
  Cookie receive;
  Count bytes;
  // If the ticket is not zero, the data travels as a bulk transfer, and an empty Data packet then marks its end.
  Ticket ticket;
};

// A chunk of a rendezvous message follows this header. `offset` counts packed bytes.
struct Data {
  static constexpr PacketType kType = PacketType::kData;

  Cookie receive;
  Count offset;
};

// Asks the receiver to drop a message. The receiver answers only if no receive has the message yet; otherwise its
// ordinary reply completes the send.
struct Cancel {
  static constexpr PacketType kType = PacketType::kCancel;

  MatchKey key;
  Cookie send;
};

// Fetches mismatch details from the sender of a message that may not fit its receive. The request goes before the
// receiver's final reply, while the cookie is still valid.
struct DetailsRequest {
  static constexpr PacketType kType = PacketType::kDetailsRequest;

  Cookie send;
  Cookie receive;
};

// The header of a fragmented message that holds the mismatch details.
struct DetailsReply {
  static constexpr PacketType kType = PacketType::kDetailsReply;

  Cookie receive;
};

// Sends the batched SendReply for the messages that have been matched. The engine calls this function after each round
// of progress in which packets have arrived.
void send_acknowledgements();
// Finishes the sends whose receipts have arrived.
void take_receipts();

// This handler saves the call of an on_packet().
template <>
void deliver_packet<EagerMessage>(Packet packet);
void on_packet(Peer sender, const RendezvousRequest& message, Bytes data);
void on_packet(Peer sender, const SendReply& reply, Bytes data);
void on_packet(Peer sender, const ClearToSend& clear_to_send, Bytes data);
void on_packet(Peer sender, const Data& chunk, Bytes data);
void on_packet(Peer sender, const Cancel& cancel, Bytes data);
void on_packet(Peer sender, const DetailsRequest& request, Bytes data);
void on_packet(Peer sender, const DetailsReply& reply, Bytes data);

inline void register_p2p_packets() {
  register_packets<EagerMessage, RendezvousRequest, SendReply, ClearToSend, Data, Cancel, DetailsRequest,
                   DetailsReply>();
}

}  // namespace strictmpi
