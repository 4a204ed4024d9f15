// Hands each arriving packet to the part of the engine that has registered for its type. A handler runs on whichever
// thread makes progress, with the library's lock held. It never waits, and never runs the program's code.
#pragma once

#include <array>

#include "runtime/base/invariant.h"
#include "runtime/progress/packet.h"

namespace strictmpi {

using PacketHandler = void (*)(Packet packet);

inline constinit std::array<PacketHandler, kPacketTypes> packet_handlers{};

template <class Header>
void deliver_packet(Packet packet) {
  on_packet(packet.sender(), packet.header<Header>(), packet.data_after<Header>());
}

// Routes packets with these headers to their overloads of on_packet().
template <class... Headers>
void register_packets() {
  ((packet_handlers[static_cast<std::size_t>(Headers::kType)] = deliver_packet<Headers>), ...);
}

inline void dispatch(Packet packet) {
  const auto type = static_cast<std::size_t>(packet.type());
  STRICTMPI_CHECK(type < kPacketTypes && packet_handlers[type] != nullptr);
  packet_handlers[type](packet);
}

}  // namespace strictmpi
