// Both sides of the transfer of a rendezvous message's data. protocol.h shows the packets.

#include "runtime/p2p/receive_request.h"
#include "runtime/p2p/send_request.h"
#include "runtime/progress/clock_piggybacking.h"
#include "runtime/progress/engine.h"

namespace strictmpi {

namespace {

DataLocation location_in(Bytes data) {
  return load<DataLocation>(data.data());
}

}  // namespace

// A collective sends one buffer to several ranks, which can all read it at once.
StagedData Send::stage_data() {
  if (mode_ == SendMode::kInternal || !data_.is_contiguous() || !engine().transport().shares_memory_with(peer_))
    return {};
  const Bytes bytes(pointer_to<std::byte>(data_.start()), bytes_);
  return stage(data_.start(), bytes_, [&](std::byte* room) { copy_staged(room, bytes); });
}

[[gnu::noinline]] void Send::request_rendezvous() {
  staged_ = stage_data();
  const DataLocation location{data_.is_contiguous() ? data_.start() : 0, address_of(&withdrawn_), staged_,
                              nearest_watcher() != nullptr};
  engine().outbox().send(peer_, RendezvousRequest{{key_, cookie_, stamp_}, bytes_}, sizeof location,
                         [&](std::byte* to) { std::memcpy(to, &location, sizeof location); });
}

void Send::stream(Cookie receive, Count bytes) {
  engine().outbox().stream(peer_, [this, receive, bytes, offset = Count{0}]() mutable {
    const BufferAccessScope moving(made());
    // The receiver unpacks one chunk while the sender packs the next.
    const Count chunk = std::clamp(round_up(bytes / 8, kSmallestChunk), kSmallestChunk, kLargestChunk);
    while (offset < bytes) {
      const Count length = std::min(chunk, bytes - offset);
      auto fill = [&](std::byte* to) { data().pack(offset, length, to); };
      if (!engine().outbox().try_send(peer_, Data{receive, offset}, length, fill)) return false;
      offset += length;
    }
    finish(false);
    return true;
  });
}

void Send::send_bulk(const ClearToSend& clear_to_send) {
  engine().outbox().stream(peer_, [this, clear_to_send, is_bulk_sent = false]() mutable {
    const BufferAccessScope moving(made());
    const Bytes bytes(pointer_to<std::byte>(data().start()), clear_to_send.bytes);
    is_bulk_sent = is_bulk_sent || engine().transport().send_bulk(peer_, clear_to_send.ticket, bytes);
    auto fill_nothing = [](std::byte* /*to*/) {};
    if (!is_bulk_sent ||
        !engine().outbox().try_send(peer_, Data{clear_to_send.receive, clear_to_send.bytes}, 0, fill_nothing))
      return false;
    finish(false);
    return true;
  });
}

// A store to the send buffer can happen before the receive of an unexpected message. Such a message is read from that
// buffer, so that its data does not depend on whether it was staged, which depends on timing.
[[gnu::noinline]] const std::byte* Receive::staged_copy_in(Bytes data, bool was_unexpected) {
  const DataLocation location = location_in(data);
  return was_unexpected && location.is_nonblocking ? nullptr : find_staged(location.staged);
}

[[gnu::noinline]] void Receive::copy_from_staging(const std::byte* staged, Count bytes) const {
  const Bytes data(staged, bytes);
  buffer_.is_contiguous() ? copy_staged(pointer_to<std::byte>(buffer_.start()), data) : unpack(0, data);
}

// Returns nullopt unless the send and receive buffers are both contiguous.
std::optional<DataLocation> Receive::direct_source(Bytes data) const {
  const DataLocation location = location_in(data);
  return location.data != 0 && buffer_.is_contiguous() ? std::optional(location) : std::nullopt;
}

// Prepares a transfer from buffer to buffer, and returns its ticket, or zero if the data has to come in packets.
Ticket Receive::expect_bulk(Peer sender, Bytes data, Count bytes) const {
  if (!direct_source(data)) return 0;
  const BufferAccessScope moving(made());
  return engine().transport().expect_bulk(sender,
                                          {pointer_to<std::byte>(buffer_.start()), static_cast<std::size_t>(bytes)});
}

// Copies rendezvous data straight from the sender's memory. Returns false if that fails, or if the sender has given
// the buffer back to the program.
[[gnu::noinline]] bool Receive::read_from_sender(Peer sender, Bytes data, Count bytes) const {
  const std::optional<DataLocation> location = direct_source(data);
  if (!location) return false;
  Word withdrawn = 1;
  const RemoteRead reads[] = {{location->data, pointer_to(buffer_.start()), bytes},
                              {location->withdrawn, &withdrawn, sizeof withdrawn}};
  return engine().transport().read(sender, reads) && withdrawn == 0;
}

[[gnu::noinline]] void Receive::clear_to_send(Peer sender, Cookie send, Bytes data, Count bytes) {
  piggyback_clock(sender, clock_for_sender());
  piggyback_releases(sender, posting_releases_);
  const Ticket ticket = expect_bulk(sender, data, bytes);
  expect_answer();
  engine().outbox().send(sender, ClearToSend{send, address_of(this), bytes, ticket});
}

void Receive::accept_chunk(Count offset, Bytes data) {
  unpack(offset, data);
  if (offset + std::ssize(data) == outcome_.status.bytes) note_answer();
}

void on_packet(Peer /*sender*/, const ClearToSend& clear_to_send, Bytes /*data*/) {
  Send& send = Send::of(clear_to_send.send);
  send.note_match();
  send.keep_held();
  clear_to_send.ticket != 0 ? send.send_bulk(clear_to_send) : send.stream(clear_to_send.receive, clear_to_send.bytes);
}

void on_packet(Peer /*sender*/, const Data& chunk, Bytes data) {
  pointer_to<Receive>(chunk.receive)->accept_chunk(chunk.offset, data);
}

}  // namespace strictmpi
