#include "runtime/p2p/receive.h"

#include "runtime/base/invariant.h"
#include "runtime/buffering/free_choices.h"
#include "runtime/p2p/deferred_send.h"
#include "runtime/p2p/numbering.h"
#include "runtime/p2p/receive_request.h"
#include "runtime/progress/clock_piggybacking.h"
#include "runtime/progress/engine.h"
#include "runtime/state/counters.h"

namespace strictmpi {

namespace {

[[gnu::noinline]] STRICTMPI_HOT void queue_unexpected(Peer sender, const Envelope& envelope, Count bytes, Bytes data) {
  queues().has_delayed |= (envelope.send & kWithheldBit) != 0;
  const auto end = envelope.stamp != 0 ? std::optional(number_message(sender, false)) : std::nullopt;
  if (end) ++counters.messages_unexpected;
  auto* message = new UnexpectedMessage(sender, envelope, bytes, end, data);
  message->was_delayed = queues().has_delayed && queues().posted.find(envelope.key) != nullptr;
  queues().unexpected.add(*message);
}

// Returns whether the receive has taken the message, which is queued otherwise.
bool offer_to(PostedEntry* posted, Peer sender, const Envelope& envelope, Count bytes, Bytes data) {
  if (likely(posted)) queues().posted.remove(*posted);
  if (unlikely(posted == nullptr) || (posted == deferred_send.early_receive && !may_take_answer())) {
    queue_unexpected(sender, envelope, bytes, data);
    return false;
  }
  if (likely(envelope.stamp != 0)) call_history.add(number_message(sender, false));
  static_cast<Receive*>(posted)->accept(sender, envelope, bytes, data, nullptr);
  return true;
}

STRICTMPI_RARE void match_among_delayed(Peer sender, const Envelope& envelope, Count bytes, Bytes data) {
  if (offer_to(queues().receive_for(envelope, nullptr), sender, envelope, bytes, data)) match_delayed_messages();
}

void match_incoming(Peer sender, const Envelope& envelope, Count bytes, Bytes data) {
  if (queues().has_delayed || (envelope.send & kWithheldBit) != 0)
    return match_among_delayed(sender, envelope, bytes, data);
  offer_to(queues().posted.find(envelope.key), sender, envelope, bytes, data);
}

}  // namespace

STRICTMPI_HOT Outcome Receive::start_and_wait() {
  if (deferred_send.request == nullptr) {
    start();
  } else if (may_be_answer()) {
    start_ahead_of_receipt();
  } else {
    finish_deferred_send();
    start();
  }
  return wait_for(*this);
}

STRICTMPI_HOT void Receive::begin() {
  if (key.source == kProcNull) {
    outcome_.status = kProcNullStatus;
    return complete();
  }
  if (channel_of(key.context) != Channel::kCollective) note_posting();
  if (unlikely(matched_)) return accept_unexpected(std::move(matched_));
  if (is_scheduling()) return post_as_scheduled();
  post(key);
}

void Receive::note_posting() {
  posting_releases_ = log_position().releases;
  if (unlikely(is_wildcard_)) ++queues().wildcards;
  wildcards_before_ = unlikely(matched_) ? matched_->wildcards_before : queues().wildcards;
  posting_clock_ = share_clock();
  if (unlikely(LogicalThread::times_postings)) posted_ = LogicalThread::current().now();
}

void Receive::post(const MatchKey& wanted) {
  likely(queues().unexpected.oldest() == nullptr) ? queues().posted.add(*this) : post_or_accept(wanted);
}

[[gnu::noinline]] STRICTMPI_HOT void Receive::post_or_accept(const MatchKey& wanted) {
  UnexpectedMessage* waiting = queues().find(wanted);
  waiting != nullptr ? accept_unexpected(queues().take(*waiting)) : queues().posted.add(*this);
}

[[gnu::noinline]] STRICTMPI_HOT void Receive::accept_unexpected(std::unique_ptr<UnexpectedMessage> unexpected) {
  if (unexpected->end) call_history.add(*unexpected->end);
  accept(unexpected->sender, unexpected->envelope, unexpected->bytes, unexpected->data, unexpected.get());
  send_acknowledgements();
}

void Receive::accept(Peer sender, const Envelope& envelope, Count sent_bytes, Bytes data,
                     const UnexpectedMessage* early) {
  if ((LogicalThread::is_in_use || are_releases_in_use) && channel_of(key.context) != Channel::kCollective)
    take_senders_clocks(sender, envelope.key, early);
  if (is_scheduling()) note_match(envelope.key);
  const Count fitting = std::min(sent_bytes, capacity_);
  const bool may_be_staged = unlikely(sent_bytes > kEagerBytes) && fitting > 0;
  const std::byte* const staged = may_be_staged ? staged_copy_in(data, early != nullptr) : nullptr;
  const Count bytes = may_write_data(fitting, staged != nullptr && buffer_.is_contiguous()) ? fitting : 0;
  outcome_.status = {envelope.key.source, envelope.key.tag, bytes, false, subject_};
  if (envelope.stamp != 0) {
    ++counters.messages_received;
    counters.bytes_received += bytes;
  }
  const bool is_known_to_fit = envelope.stamp == fitting_stamp_ && sent_bytes == capacity_ && wildcards_before_ == 0;
  if (unlikely(!is_known_to_fit)) check_message(sender, envelope, sent_bytes, early);

  if (likely(sent_bytes <= kEagerBytes)) {
    unpack(0, data.first(bytes));
  } else if (bytes > 0 && staged != nullptr) {
    copy_from_staging(staged, bytes);
  } else if (bytes > 0 && !read_from_sender(sender, data, bytes)) {
    return clear_to_send(sender, envelope.send, data, bytes);
  }
  if (envelope.send != 0) acknowledge(sender, envelope.send, early);
  // A rendezvous message is acknowledged at once, or its sender would wait while the next one is copied.
  if (sent_bytes > kEagerBytes) send_acknowledgements();
  if (pending_answers_ == 0) finish();
}

void Receive::take_senders_clocks(Peer sender, const MatchKey& message, const UnexpectedMessage* early) {
  const LastClocks& last = last_clocks(sender);
  completion_clock_ = early ? early->senders_clock : last.happens_before.received;
  const bool is_known = posting_releases_.includes(early ? early->senders_releases : last.releases.received);
  if (unlikely(posted_.has_happened())) LogicalThread::withdraw(posted_);
  note_matched_message({message.context, message.source, message.tag});
  if (likely(is_known)) return;
  const VectorClock releases = early ? early->senders_releases : releases_from(sender);
  dependencies_.push_back(depend_on_message(sender, message, releases, key, started_at_, made().site));
}

void Receive::unpack(Count offset, Bytes data) const {
  const BufferAccessScope moving(made());
  buffer_.unpack(offset, std::ssize(data), data.data());
}

VectorClock Receive::clock_for_sender() const {
  VectorClock clock = posting_clock_;
  clock.add(revealed_wildcard_);
  return clock;
}

void Receive::finish() {
  if (revealed_wildcard_.has_happened()) completion_clock_.add(revealed_wildcard_);
  complete();
}

void Receive::expect_answer() {
  ++pending_answers_;
  ++all_pending_answers;
}

void Receive::note_answer() {
  STRICTMPI_CHECK(pending_answers_ > 0);
  --all_pending_answers;
  if (--pending_answers_ == 0) finish();
}

STRICTMPI_HOT Ref<Request> make_receive(const Buffer& buffer, const Route& route, bool is_watched) {
  return allocate_request<Receive>(is_watched, buffer, &route.comm, key_of(route));
}

Ref<Request> make_matched_receive(const Buffer& buffer, Message& message) {
  const MatchKey key = message.unexpected ? message.unexpected->key : MatchKey{0, kProcNull, kAnyTag};
  Ref<Request> receive = make_ref<Receive>(buffer, message.comm.get(), key, std::move(message.unexpected));
  message.release();
  return receive;
}

bool is_receiving_data() {
  return Receive::all_pending_answers > 0;
}

template <>
STRICTMPI_HOT void deliver_packet<EagerMessage>(Packet packet) {
  const Bytes data = packet.data_after<EagerMessage>();
  // This check also lets the compiler drop the code for a rendezvous.
  STRICTMPI_CHECK(std::ssize(data) <= kEagerBytes);
  match_incoming(packet.sender(), packet.header<EagerMessage>().envelope, std::ssize(data), data);
}

void on_packet(Peer sender, const RendezvousRequest& message, Bytes data) {
  match_incoming(sender, message.envelope, message.bytes, data);
}

}  // namespace strictmpi
