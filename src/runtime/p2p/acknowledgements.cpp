#include "runtime/p2p/acknowledgements.h"

#include "runtime/base/no_destructor.h"
#include "runtime/p2p/receive_request.h"
#include "runtime/p2p/send_request.h"
#include "runtime/progress/clock_piggybacking.h"
#include "runtime/progress/engine.h"

namespace strictmpi {
namespace {

struct Acknowledgements : ConstructedAtLoad {
  // A full batch is sent during the round, so that the sender can handle it while further messages are matched.
  std::array<Cookie, 12> sends;
  std::size_t size = 0;
  // All the messages of a batch have these two in common.
  Peer sender;
  VectorClock releases;
};

void add_to_batch(Peer sender, Cookie send, const VectorClock& releases) {
  auto& batch = singleton<Acknowledgements>();
  if (unlikely(sender != batch.sender) || unlikely(!releases.is_copy_of(batch.releases))) {
    send_acknowledgements();
    batch.sender = sender;
    batch.releases = releases;
  }
  if (unlikely(batch.size == batch.sends.size())) send_acknowledgements();
  batch.sends[batch.size++] = send;
  // No further message can be matched now, and looking for one would cost the sender a cache miss's time.
  if (unlikely(queues().posted.empty())) send_acknowledgements();
}

}  // namespace

[[gnu::noinline]] STRICTMPI_HOT void reply(Peer sender, SendReply::Result result, std::span<const Cookie> sends,
                                           const VectorClock& releases) {
  piggyback_releases(sender, releases);
  engine().outbox().send(sender, SendReply{result}, std::ssize(std::as_bytes(sends)),
                         [&](std::byte* to) { std::memcpy(to, sends.data(), sends.size_bytes()); });
}

void send_acknowledgements() {
  auto& batch = singleton<Acknowledgements>();
  if (batch.size == 0) return;
  reply(batch.sender, SendReply::Result::kReceived, std::span(batch.sends).first(batch.size), batch.releases);
  batch.size = 0;
}

// A receipt carries no clock. It could also overtake a DetailsRequest, or the reply about a matched probe, both of
// which use the cookie.
void Receive::acknowledge(Peer sender, Cookie send, const UnexpectedMessage* early) const {
  auto knows_releases = [&] {
    if (likely(posting_releases_.empty())) return true;
    return (early ? early->senders_releases : last_clocks(sender).releases.received).includes(posting_releases_);
  };
  if ((send & kReceiptBit) != 0 && is_programs_receive_ && pending_answers_ == 0 && knows_releases()) {
    engine().outbox().give_receipt(sender, receipt_of(send));
  } else if (unlikely((send & kSynchronousBit) != 0) && LogicalThread::is_in_use) {
    piggyback_clock(sender, clock_for_sender());
    reply(sender, SendReply::Result::kReceived, {&send, 1}, posting_releases_);
  } else {
    add_to_batch(sender, send, posting_releases_);
  }
}

// A scheduler takes a rank with an empty inbox for idle (replay/starvation.h), so all has to go through the inbox.
bool Send::can_take_receipts() const {
  const bool needs_only_match = mode_ != SendMode::kSynchronous && mode_ != SendMode::kInternal && is_eager();
  return needs_only_match && !is_local() && !is_scheduling() && engine().transport().shares_memory_with(peer_);
}

Cookie Send::make_cookie() {
  if (likely(takes_receipts_) && likely(engine().receipts().has_room()))
    return cookie_of(engine().receipts().expect(this));
  return address_of(this) | (mode_ == SendMode::kSynchronous ? kSynchronousBit : 0) |
         (planned_cancellation_ == protocol::kCancelled ? kWithheldBit : 0);
}

Send& Send::of(Cookie cookie) {
  if ((cookie & kReceiptBit) == 0) return *pointer_to<Send>(cookie & ~kCookieBits);
  return *static_cast<Send*>(engine().receipts().owner_of(receipt_of(cookie)));
}

void Send::note_match() {
  is_matched_ = true;
  // Only a synchronous send promises that the posting of its receive happens before its completion.
  if (mode_ == SendMode::kSynchronous) completion_clock_ = clock_from(peer_);
  if (release_ || are_releases_in_use) note_receivers_releases();
}

void Send::accept_receipt() {
  engine().count_receipt(peer_);
  if (unlikely(release_)) log_late_match(*release_, {});
  finish(false);
}

STRICTMPI_HOT void take_receipts() {
  engine().receipts().take([](void* send) { static_cast<Send*>(send)->accept_receipt(); });
}

STRICTMPI_HOT void on_packet(Peer /*sender*/, const SendReply& reply, Bytes data) {
  for (std::size_t offset = 0; offset < data.size(); offset += sizeof(Cookie)) {
    Send& send = Send::of(load<Cookie>(&data[offset]));
    if (reply.result == SendReply::Result::kProbed) {
      // A wait after a cancel must not depend on the receiver.
      send.try_release();
    } else {
      send.note_match();
      send.finish(reply.result == SendReply::Result::kCancelled);
    }
  }
}

}  // namespace strictmpi
