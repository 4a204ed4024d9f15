#include "runtime/network/network.h"

#include <algorithm>

#include "runtime/base/hash.h"

namespace strictmpi {
namespace {

constexpr int kReceivingDatagrams = 8;
// The limit per node keeps a node that consumes nothing from holding all datagrams.
constexpr int kMostDatagramsPerNode = 4;
constexpr int kMostSendingDatagrams = 64;
constexpr std::size_t kMostBulks = 32;

// The counts wrap around.
bool has_reached(std::uint32_t count, std::uint32_t goal) {
  return static_cast<std::int32_t>(count - goal) >= 0;
}

}  // namespace

Network::Network(const Secret& secret, int self, Directory directory)
    : secret_(secret), self_(self), directory_(std::move(directory)) {
  for (int count = 0; count < kReceivingDatagrams; ++count) unposted_.push_back(&make_datagram());
  post_receives();
  if (!broken_.empty()) throw std::runtime_error(broken_.begin()->second);
}

// The records are left uninitialized, so their pages cost nothing until they are used.
Datagram& Network::make_datagram() {
  Datagram& datagram = *datagrams_.emplace_back(std::make_unique_for_overwrite<Datagram>());
  datagram.destination = -1;
  const std::optional<std::string> failure = fabric_.prepare(datagram.buffer(), Fabric::Access::kBoth, datagram);
  datagram.is_usable = !failure;
  if (failure) note_refusal(self_, *failure);
  return datagram;
}

Datagram& Network::begin_datagram(int node, Link& link) {
  if (spare_.empty()) spare_.push_back(&make_datagram());
  Datagram& datagram = *link.unsent.emplace_back(spare_.back());
  spare_.pop_back();
  datagram.destination = node;
  datagram.used = 0;
  datagram.header = {secret_, static_cast<std::uint32_t>(self_), link.begun++, 0, 0, 0};
  ++link.datagrams_in_use;
  ++sending_datagrams_;
  pushing_.insert(node);
  return datagram;
}

Datagram& Network::last_unsent(int node, Link& link) {
  return link.unsent.empty() ? begin_datagram(node, link) : *link.unsent.back();
}

std::byte* Network::reserve(int node, Count bytes) {
  Link& link = links_[node];
  if (!link.unsent.empty()) {
    if (link.unsent.back()->has_room_for(bytes)) return link.unsent.back()->next_record();
    push_to(node, link);
  }
  auto is_full = [&] {
    return link.datagrams_in_use >= kMostDatagramsPerNode ||
           (link.datagrams_in_use > 0 && sending_datagrams_ >= kMostSendingDatagrams);
  };
  if (is_full()) {
    was_refused_ = true;
    return nullptr;
  }
  return begin_datagram(node, link).next_record();
}

void Network::commit(int node, Count bytes) {
  Link& link = links_[node];
  link.unsent.back()->append(bytes);
  link.filled = link.begun;
}

// An operation that the provider refused is tried again, but the refusal is reported only once for each node.
void Network::note_refusal(int node, const std::string& reason) {
  if (refused_.insert(node).second) broken_.try_emplace(node, reason);
}

bool Network::is_posted(const Fabric::Attempt& attempt, int node) {
  if (attempt.failure) note_refusal(node, *attempt.failure);
  return attempt.is_posted;
}

void Network::push_to(int node, Link& link) {
  if (!link.destination) {
    const std::string_view address = directory_(node);
    if (!address.empty()) link.destination = fabric_.resolve(address);
    if (!address.empty() && !link.destination) note_refusal(node, "libfabric cannot use the receiver's address");
  }
  while (link.destination && !link.unsent.empty()) {
    Datagram& datagram = *link.unsent.front();
    datagram.header.taken = link.taken;
    if (!datagram.is_usable || !is_posted(fabric_.send(*link.destination, datagram.bytes(), datagram), node)) return;
    link.unsent.pop_front();
  }
}

void Network::push() {
  std::erase_if(pushing_, [this](int node) {
    Link& link = links_[node];
    push_to(node, link);
    return link.unsent.empty();
  });
}

std::uint64_t Network::expect_bulk(int node, std::span<std::byte> buffer) {
  if (bulks_.size() >= kMostBulks || std::ssize(buffer) > fabric_.longest_message()) return 0;
  // A process outside the job cannot guess the ticket. Some providers reserve a tag's highest bits.
  const std::uint64_t ticket = hash_of(secret_[0], secret_[1], self_, ++tickets_) >> 4 | 1;
  Bulk& bulk = bulks_[ticket] = {{{}, ticket, {}}, node, false};
  const bool is_prepared = !fabric_.prepare(buffer, Fabric::Access::kReceive, bulk);
  if (is_prepared && fabric_.receive(buffer, bulk).is_posted) return ticket;
  bulks_.erase(ticket);
  return 0;
}

bool Network::post_bulk(Link& link, Bytes bytes, Bulk& bulk) {
  if (!link.destination) return false;
  if (const std::optional<std::string> failure = fabric_.prepare(bytes, Fabric::Access::kSend, bulk)) {
    note_refusal(bulk.node, *failure);
    return false;
  }
  return is_posted(fabric_.send(*link.destination, bytes, bulk), bulk.node);
}

bool Network::send_bulk(int node, std::uint64_t ticket, Bytes bytes) {
  Link& link = links_[node];
  const auto [position, is_new] = bulks_.try_emplace(ticket, Bulk{{{}, ticket, {}}, node, true});
  Bulk& bulk = position->second;
  if (bulk.has_left) {
    bulks_.erase(position);
    begin_datagram(node, link).header.follows = ticket;
    return true;
  }
  was_refused_ = true;
  if (is_new && !post_bulk(link, bytes, bulk)) {
    bulks_.erase(position);
    // The completion of a datagram, even an empty one, makes the caller try again.
    if (link.datagrams_in_use == 0) begin_datagram(node, link);
  }
  return false;
}

void Network::note_bulk(Bulk& bulk, const Fabric::Completion& completion) {
  if (completion.failure) {
    broken_.try_emplace(bulk.node, *completion.failure);
  } else if (bulk.is_outgoing) {
    bulk.has_left = has_changed_ = true;
  } else {
    bulks_.erase(std::uint64_t{bulk.tag});
    queue_in_order();
  }
}

void Network::note_sent(Datagram& datagram, const Fabric::Completion& completion) {
  if (completion.failure) broken_.try_emplace(datagram.destination, *completion.failure);
  --links_[datagram.destination].datagrams_in_use;
  --sending_datagrams_;
  spare_.push_back(&datagram);
  has_changed_ |= std::exchange(was_refused_, false);
}

void Network::note_received(Datagram& datagram, const Fabric::Completion& completion) {
  datagram.used = completion.received_bytes - Count{sizeof(Datagram::Header)};
  const bool is_ours = !completion.failure && datagram.used >= 0 && is_same_secret(datagram.header.secret, secret_);
  (is_ours ? out_of_order_ : unposted_).push_back(&datagram);
  queue_in_order();
}

void Network::queue_in_order() {
  auto is_next = [this](const Datagram* datagram) {
    const Datagram::Header& header = datagram->header;
    return header.number == links_[static_cast<int>(header.sender)].queued && !bulks_.contains(header.follows);
  };
  for (auto next = std::ranges::find_if(out_of_order_, is_next); next != out_of_order_.end();
       next = std::ranges::find_if(out_of_order_, is_next)) {
    ++links_[static_cast<int>((*next)->header.sender)].queued;
    arrived_.push_back(*next);
    out_of_order_.erase(next);
  }
}

void Network::post_receives() {
  std::erase_if(unposted_, [this](Datagram* datagram) {
    return datagram->is_usable && is_posted(fabric_.receive(datagram->buffer(), *datagram), self_);
  });
}

bool Network::look() {
  while (arrived_.empty()) {
    post_receives();
    const std::optional<Fabric::Completion> completion = fabric_.next_completion();
    if (!completion) break;
    if (completion->operation->tag != 0) {
      note_bulk(static_cast<Bulk&>(*completion->operation), *completion);
      continue;
    }
    auto& datagram = static_cast<Datagram&>(*completion->operation);
    datagram.destination >= 0 ? note_sent(datagram, *completion) : note_received(datagram, *completion);
  }
  return !arrived_.empty() || has_changed_;
}

void Network::finish_first_datagram() {
  const int node = sender();
  Datagram& datagram = *arrived_.front();
  arrived_.pop_front();
  consumed_bytes_ = 0;
  Link& link = links_[node];
  ++link.taken;
  has_changed_ |= !has_reached(link.confirmed, link.asked) && has_reached(datagram.header.taken, link.asked);
  link.confirmed = datagram.header.taken;
  if (datagram.header.wants_receipt != 0) {
    last_unsent(node, link);
    push();
  }
  unposted_.push_back(&datagram);
}

Bytes Network::peek() {
  for (look(); !arrived_.empty(); look()) {
    if (arrived_.front()->used > 0) return arrived_.front()->record_at(consumed_bytes_);
    finish_first_datagram();
  }
  return {};
}

void Network::consume() {
  const Datagram& datagram = *arrived_.front();
  consumed_bytes_ += Datagram::footprint(std::ssize(datagram.record_at(consumed_bytes_)));
  if (consumed_bytes_ == datagram.used) finish_first_datagram();
}

bool Network::has_delivered(const std::function<bool(int)>& is_gone) {
  bool has_all = true;
  for (auto& [node, link] : links_) {
    if (has_reached(link.confirmed, link.filled) || is_gone(node)) continue;
    has_all = false;
    if (has_reached(link.asked, link.filled)) continue;
    last_unsent(node, link).header.wants_receipt = 1;
    link.asked = link.filled;
  }
  push();
  return has_all;
}

}  // namespace strictmpi
