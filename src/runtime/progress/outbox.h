// The sending side of the progress engine. Packets to one peer leave in order, and sending never blocks: whatever the
// transport has no room for stays in that peer's backlog until flush().
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <vector>

#include "runtime/base/per_peer.h"
#include "runtime/progress/packet.h"
#include "runtime/transport/transport.h"

namespace strictmpi {

class Outbox {
 public:
  // A producer of packets, which sends what it can with try_send() and returns whether it has finished.
  using Stream = std::function<bool()>;

  Outbox(Transport& transport, Peer self) : transport_(transport), self_(self), sent_(self.job) {}

  // Sends one packet. `fill` writes the packet's `data_bytes` before send() returns. If the header declares
  // kMayAwaitAnswer, the transport may delay the packet briefly, to send it together with the program's answer.
  template <class Header>
  void send(Peer peer, const Header& header, Count data_bytes, auto fill) {
    if (!has_backlog(peer) && try_send(peer, header, data_bytes, fill)) {
      return requires {
        Header::kMayAwaitAnswer;
      }
      ? transport_.push_with_answer() : transport_.push();
    }
    std::vector<std::byte> packet(packet_bytes<Header>(data_bytes));
    fill(write_header(packet.data(), header));
    add_to_backlog(peer, std::move(packet));
  }

  template <class Header>
  void send(Peer peer, const Header& header) {
    send(peer, header, 0, [](std::byte* /*data*/) {});
  }

  // Sends data that is too large to copy into the backlog: the Stream `produce` makes its packets as room appears.
  void stream(Peer peer, auto produce) {
    if (has_backlog(peer) || !produce()) backlog_[peer.key()].emplace_back(std::move(produce));
    transport_.push();
  }

  // Sends one packet if there is room. Only a Stream may call this function, since the packet overtakes the backlog.
  template <class Header>
  bool try_send(Peer peer, const Header& header, Count data_bytes, auto fill) {
    std::byte* packet = transport_.reserve(peer, packet_bytes<Header>(data_bytes));
    if (packet == nullptr) return false;
    fill(write_header(packet, header));
    commit(peer);
    return true;
  }

  // Sends one packet unless it would have to wait.
  template <class Header>
  void send_unless_full(Peer peer, const Header& header, Count data_bytes, auto fill) {
    if (!has_backlog(peer) && try_send(peer, header, data_bytes, fill)) transport_.push();
  }

  // A receipt counts as a packet, so that deadlock detection knows when one is on its way.
  void give_receipt(Peer sender, Receipt receipt) {
    transport_.give_receipt(sender, receipt);
    count_packet(sender);
  }

  bool has_backlog(Peer peer) const { return unlikely(!backlog_.empty()) && backlog_.contains(peer.key()); }
  // Sends as much of the backlog as fits. Returns whether any packet or stream in it was finished.
  bool flush();
  bool empty() const { return backlog_.empty(); }
  std::uint32_t packets_to(Peer peer) { return sent_[peer]; }
  std::uint32_t packets_to_all() const { return sent_to_all_; }

 private:
  template <class Header>
  static Count packet_bytes(Count data_bytes) {
    return Count{sizeof(PacketPrefix) + sizeof(Header)} + data_bytes;
  }

  template <class Header>
  std::byte* write_header(std::byte* packet, const Header& header) const {
    const PacketPrefix prefix{Header::kType, static_cast<std::uint16_t>(self_.index), self_.job};
    std::memcpy(packet, &prefix, sizeof prefix);
    std::memcpy(packet + sizeof prefix, &header, sizeof header);
    return packet + sizeof prefix + sizeof header;
  }

  void commit(Peer peer) {
    transport_.commit();
    count_packet(peer);
  }

  void count_packet(Peer peer) {
    ++sent_[peer];
    ++sent_to_all_;
  }

  void add_to_backlog(Peer peer, std::vector<std::byte> packet);

  Transport& transport_;
  Peer self_;
  PerPeer<std::uint32_t> sent_;
  std::uint32_t sent_to_all_ = 0;
  std::map<std::uint64_t, std::deque<Stream>> backlog_;
};

}  // namespace strictmpi
