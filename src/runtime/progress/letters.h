#pragma once

#include <string>

#include "runtime/progress/engine.h"

// Text of any length for a peer. Its end travels with the header that says what it is, and the rest goes before.
namespace strictmpi {

struct LetterPart {
  static constexpr PacketType kType = PacketType::kLetterPart;
  static constexpr std::size_t kMaxBytes = 16 << 10;
};

template <class Header>
void send_letter(Peer peer, const Header& header, std::string_view text) {
  auto send = [peer](const auto& with, std::string_view part) {
    engine().outbox().send(peer, with, std::ssize(part),
                           [&](std::byte* to) { part.copy(reinterpret_cast<char*>(to), part.size()); });
  };
  for (; text.size() > LetterPart::kMaxBytes; text.remove_prefix(LetterPart::kMaxBytes)) {
    send(LetterPart{}, text.substr(0, LetterPart::kMaxBytes));
  }
  send(header, text);
}

// Nothing has gone before the end that is arriving.
bool is_whole_letter(Peer sender);
// The whole of the letter that ends with `end`.
std::string take_letter(Peer sender, Bytes end);

void on_packet(Peer sender, const LetterPart& part, Bytes data);

}  // namespace strictmpi
