// Fragmented messages, which carry a byte string of any length to a peer. The last part travels with the header that
// says what the message is, and any earlier parts go ahead of it as Fragment packets. The handler of that header gets
// the whole string from take_reassembled().
#pragma once

#include <string>

#include "runtime/progress/engine.h"

namespace strictmpi {

struct Fragment {
  static constexpr PacketType kType = PacketType::kFragment;
  static constexpr std::size_t kMaxBytes = 16 << 10;
};

template <class Header>
void send_fragmented(Peer peer, const Header& header, std::string_view text) {
  auto send = [peer](const auto& with, std::string_view part) {
    engine().outbox().send(peer, with, std::ssize(part),
                           [&](std::byte* to) { part.copy(reinterpret_cast<char*>(to), part.size()); });
  };
  for (; text.size() > Fragment::kMaxBytes; text.remove_prefix(Fragment::kMaxBytes)) {
    send(Fragment{}, text.substr(0, Fragment::kMaxBytes));
  }
  send(header, text);
}

// Returns whether the packet being dispatched holds its whole message, because no Fragment came before it.
bool is_unfragmented(Peer sender);
// Returns the whole message whose last part is `end`, and drops the stored fragments.
std::string take_reassembled(Peer sender, Bytes end);

void on_packet(Peer sender, const Fragment& part, Bytes data);

}  // namespace strictmpi
