// The packets by which MPI_Comm_connect and MPI_Comm_accept exchange their groups. Each is the header of the last
// packet of a fragmented message, whose text is a serialized GroupDescription.
#pragma once

#include "runtime/progress/dispatch.h"

namespace strictmpi {

// Carries the description of a group that wants to connect to a port.
struct ConnectRequest {
  static constexpr PacketType kType = PacketType::kConnectRequest;

  std::uint64_t port;
  Cookie client;
  // Cancels the earlier request with the same cookie, unless that request has been answered.
  bool is_cancellation;
};

// Carries the description of the group that accepts. The text is empty if the port is not open or the request was
// cancelled.
struct ConnectReply {
  static constexpr PacketType kType = PacketType::kConnectReply;

  Cookie client;
};

void on_packet(Peer sender, const ConnectRequest& request, Bytes data);
void on_packet(Peer sender, const ConnectReply& reply, Bytes data);

inline void register_port_packets() {
  register_packets<ConnectRequest, ConnectReply>();
}

}  // namespace strictmpi
