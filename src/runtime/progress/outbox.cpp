#include "runtime/progress/outbox.h"

namespace strictmpi {

[[gnu::noinline]] void Outbox::add_to_backlog(Peer peer, std::vector<std::byte> packet) {
  backlog_[peer.key()].emplace_back([this, peer, packet = std::move(packet)] {
    std::byte* room = transport_.reserve(peer, std::ssize(packet));
    if (room == nullptr) return false;
    std::memcpy(room, packet.data(), packet.size());
    commit(peer);
    return true;
  });
}

[[gnu::noinline]] bool Outbox::flush() {
  bool finished_any = false;
  for (auto position = backlog_.begin(); position != backlog_.end();) {
    std::deque<Stream>& streams = position->second;
    while (!streams.empty() && streams.front()()) {
      streams.pop_front();
      finished_any = true;
    }
    position = streams.empty() ? backlog_.erase(position) : std::next(position);
  }
  transport_.push();
  return finished_any;
}

}  // namespace strictmpi
