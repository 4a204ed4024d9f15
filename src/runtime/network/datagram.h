// The unit that Network sends: a header, followed by records that are each prefixed with their length. The members from
// `header` on are the wire format, and those before it are local bookkeeping.
#pragma once

#include <cstring>

#include "runtime/base/secret.h"
#include "runtime/network/fabric.h"

namespace strictmpi {

struct Datagram : Fabric::Operation {
  static constexpr Count kCapacity = 130 << 10;

  struct Header {
    Secret secret;
    std::uint32_t sender;
    // Datagrams between two nodes are numbered from 0.
    std::uint32_t number;
    // `taken` counts the datagrams that the sender has consumed from the receiver. With `wants_receipt`, the sender
    // asks for the receiver's count in return.
    std::uint32_t taken;
    std::uint32_t wants_receipt;
    // The ticket of a bulk transfer that has to arrive first, or 0.
    std::uint64_t follows;
  };

  static constexpr Count footprint(Count record_bytes) {
    return Count{sizeof(Count)} + round_up(record_bytes, sizeof(Count));
  }

  std::span<std::byte> buffer() { return {reinterpret_cast<std::byte*>(&header), sizeof header + sizeof records}; }
  Bytes bytes() { return buffer().first(sizeof header + used); }

  bool has_room_for(Count bytes) const { return used + footprint(bytes) <= kCapacity; }
  std::byte* next_record() { return records + used + sizeof(Count); }
  void append(Count bytes) {
    std::memcpy(records + used, &bytes, sizeof bytes);
    used += footprint(bytes);
  }

  Bytes record_at(Count offset) const {
    Count bytes = 0;
    std::memcpy(&bytes, records + offset, sizeof bytes);
    return {records + offset + sizeof bytes, static_cast<std::size_t>(bytes)};
  }

  // The node that the datagram is sent to. The value is negative for a receive buffer.
  int destination;
  Count used;
  // Whether the provider has registered the memory, or needs no registration.
  bool is_usable;

  Header header;
  std::byte records[kCapacity];
};

}  // namespace strictmpi
