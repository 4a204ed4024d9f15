#pragma once

#include <cstdint>
#include <cstring>

#include "runtime/base/types.h"

namespace strictmpi {

// A packet is this prefix, then the header struct whose kType it names, then any data.
enum class PacketType : std::uint16_t {
  kSmallMessage,
  kLargeMessage,
  kSendReply,
  kPull,
  kData,
  kCancel,
  kInquiry,
  kAnswer,
  kBallot,
  kTestimony,
  kRuling,
  kLetterPart,
  kAccess,
  kAccessReply,
  kDirectAccess,
  kDirectReply,
  kWindowSignal,
  kKnock,
  kWelcome,
  kClockAhead,
  kIntroduction,
};

struct PacketPrefix {
  PacketType type;
  std::uint16_t sender;
  JobId job;
};

// Names an operation to the process that owns it, when a peer answers.
using Cookie = Address;

class Packet {
 public:
  explicit Packet(Bytes bytes) : bytes_(bytes) {}

  PacketType type() const { return read<PacketPrefix>(0).type; }
  Peer sender() const { return {read<PacketPrefix>(0).job, read<PacketPrefix>(0).sender}; }

  template <class Header>
  Header header() const {
    return read<Header>(sizeof(PacketPrefix));
  }
  template <class Header>
  Bytes data_after() const {
    return bytes_.subspan(sizeof(PacketPrefix) + sizeof(Header));
  }

 private:
  template <class T>
  T read(std::size_t offset) const {
    T value;
    std::memcpy(&value, bytes_.data() + offset, sizeof value);
    return value;
  }

  Bytes bytes_;
};

// Hands a packet to the part of the engine that it is for. It runs no code of the program's and never waits.
void dispatch(const Packet& packet);

}  // namespace strictmpi
