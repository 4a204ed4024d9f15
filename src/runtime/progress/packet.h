// The format of the packets that ranks exchange. A packet is a PacketPrefix, then the header struct whose kType the
// prefix names, then any data. Each part of the engine declares its own header structs, mostly in its protocol.h.
#pragma once

#include <cstdint>
#include <cstring>

#include "runtime/base/types.h"

namespace strictmpi {

enum class PacketType : std::uint16_t {
  kEagerMessage,
  kRendezvousRequest,
  kSendReply,
  kClearToSend,
  kData,
  kCancel,
  kDetailsRequest,
  kDetailsReply,
  kRoundMessage,
  kMismatchDetails,
  kRoundVerdict,
  kFragment,
  kAccess,
  kAccessReply,
  kDirectAccess,
  kDirectReply,
  kWindowSignal,
  kSharedAccess,
  kConnectRequest,
  kConnectReply,
  kPiggybackedClock,
  kSiteDescription,
};

inline constexpr std::size_t kPacketTypes = static_cast<std::size_t>(PacketType::kSiteDescription) + 1;

struct PacketPrefix {
  PacketType type;
  std::uint16_t sender;
  JobId job;
};

// The address of an operation in the process that owns it. A peer only sends the cookie back, to identify the operation
// in a reply.
using Cookie = Address;

// A view of a received packet, which is valid only while the packet is being dispatched.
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

}  // namespace strictmpi
