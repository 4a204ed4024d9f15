#pragma once

#include <cstring>

#include "runtime/network/fabric.h"
#include "runtime/network/secret.h"

namespace strictmpi {

// A header, and then records, each behind its length.
struct Datagram : Fabric::Operation {
  static constexpr Count kCapacity = 130 << 10;

  struct Header {
    Secret secret;
    std::uint32_t sender;
    // Datagrams between two nodes are numbered from 0.
    std::uint32_t number;
    // How many the sender has taken from the receiver, and whether it wants to be told the same.
    std::uint32_t taken;
    std::uint32_t wants_receipt;
    // The ticket of a bulk that has to arrive first, or 0.
    std::uint64_t follows;
  };

  static constexpr Count footprint(Count record_bytes) {
    return Count{sizeof(Count)} + round_up(record_bytes, sizeof(Count));
  }

  std::span<std::byte> room() { return {reinterpret_cast<std::byte*>(&header), sizeof header + sizeof records}; }
  Bytes bytes() { return room().first(sizeof header + used); }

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

  // Negative for one that receives.
  int destination;
  Count used;

  Header header;
  std::byte records[kCapacity];
};

}  // namespace strictmpi
