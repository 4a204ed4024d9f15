#include "runtime/p2p/receive.h"

#include "generated/catalogue.h"
#include "runtime/base/invariant.h"
#include "runtime/base/no_destructor.h"
#include "runtime/buffering/free_choices.h"
#include "runtime/objects/handle_table.h"
#include "runtime/p2p/deferred_send.h"
#include "runtime/p2p/match.h"
#include "runtime/p2p/numbering.h"
#include "runtime/p2p/queues.h"
#include "runtime/progress/clock_piggybacking.h"
#include "runtime/progress/fragmentation.h"
#include "runtime/scheduler/scheduler.h"
#include "runtime/state/counters.h"

namespace strictmpi {

namespace {

using enum SendReply::Result;

// A full batch is sent during the round, so that the sender can handle it while further messages are matched.
constexpr std::size_t kAcknowledgementBatch = 12;

struct Replies : ConstructedAtLoad {
  // The number of ClearToSend and DetailsRequest packets whose senders have not yet answered in full.
  Count pending_answers = 0;
  // The batch of acknowledgements that has yet to be sent, all for one peer.
  Peer acknowledged_peer;
  std::array<Cookie, kAcknowledgementBatch> acknowledgements;
  std::size_t batch_size = 0;
  // The releases that happen before the posting of each receive of that batch.
  VectorClock acknowledged_releases;
  // The receive that has been posted ahead of a deferred send's receipt, if any.
  const PostedEntry* awaiting_receipt = nullptr;
};

[[gnu::noinline]] STRICTMPI_HOT void reply(Peer sender, SendReply::Result result, std::span<const Cookie> sends,
                                           const VectorClock& releases = {}) {
  piggyback_releases(sender, releases);
  engine().outbox().send(sender, SendReply{result}, std::ssize(std::as_bytes(sends)),
                         [&](std::byte* to) { std::memcpy(to, sends.data(), sends.size_bytes()); });
}

void acknowledge(Peer sender, Cookie send, const VectorClock& releases) {
  auto& replies = singleton<Replies>();
  if (unlikely(sender != replies.acknowledged_peer) || unlikely(!releases.is_copy_of(replies.acknowledged_releases))) {
    send_acknowledgements();
    replies.acknowledged_peer = sender;
    replies.acknowledged_releases = releases;
  }
  if (unlikely(replies.batch_size == kAcknowledgementBatch)) send_acknowledgements();
  replies.acknowledgements[replies.batch_size++] = send;
  // No further message can be matched now, and looking for one would cost the sender a cache miss's time.
  if (unlikely(queues().posted.empty())) send_acknowledgements();
}

class Receive final : public Request, public PostedEntry {
 public:
  Receive(const Buffer& buffer, Comm* comm, MatchKey key, std::unique_ptr<UnexpectedMessage> matched = nullptr)
      : Request(comm),
        PostedEntry{.key = key},
        buffer_(buffer),
        capacity_(buffer.bytes()),
        subject_(buffer.layout ? Status::subject_of(*buffer.layout) : Status::kAnyData),
        is_wildcard_(has_wildcard_source(key)),
        is_programs_receive_(channel_of(key.context) == Channel::kProgram && key.source != kProcNull && !matched),
        matched_(std::move(matched)) {
    record_creating_call();
  }

  STRICTMPI_HOT ~Receive() override = default;

  STRICTMPI_HOT Outcome start_and_wait() override {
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

  bool is_posted() const override { return order != 0; }
  bool can_compete() const override { return false; }
  bool is_local() const override { return key.source == kProcNull; }
  bool can_be_repeated() const override { return is_programs_receive_ || is_local(); }

  void list_edges(WaitForEdges& edges) const override {
    if (is_posted()) edges.push_back(edge_for(*static_cast<const Comm*>(owner()), key, &made()));
  }

  void cancel() override {
    const bool is_choice = is_scheduled() && is_active() && !std::exchange(has_noted_cancellation_, true);
    if (is_choice) await_planned_message();
    if (is_choice && !is_posted() && !is_wildcard_) note_source(outcome_.status.source);
    if (!is_posted()) return;
    queues().posted.remove(*this);
    outcome_.status.is_cancelled = true;
    if (is_choice) {
      trace_order(EventType::kCancelled, 0, operation());
      note_source(protocol::kCancelled);
    }
    complete();
    if (queues().has_delayed) match_delayed_messages();
  }

  // Takes the message that has matched this receive. `data` is the data of an eager message, or the DataLocation of a
  // rendezvous message. `early` is null unless the message was unexpected.
  void accept(Peer sender, const Envelope& envelope, Count sent_bytes, Bytes data, const UnexpectedMessage* early) {
    if ((LogicalThread::is_in_use || are_releases_in_use) && channel_of(key.context) != Channel::kCollective)
      take_senders_clocks(sender, envelope.key, early);
    if (is_scheduling()) note_match(envelope.key);
    const Count fitting = std::min(sent_bytes, capacity_);
    const Count bytes = may_write_data(fitting) ? fitting : 0;
    outcome_.status = {envelope.key.source, envelope.key.tag, bytes, false, subject_};
    if (envelope.stamp != 0) {
      ++counters.messages_received;
      counters.bytes_received += bytes;
    }
    const bool is_known_to_fit = envelope.stamp == fitting_stamp_ && sent_bytes == capacity_ && wildcards_before_ == 0;
    if (unlikely(!is_known_to_fit)) check_message(sender, envelope, sent_bytes, early);

    if (likely(sent_bytes <= kEagerBytes)) {
      unpack(0, data.first(bytes));
    } else if (bytes > 0 && !read_from_sender(sender, data, bytes)) {
      piggyback_clock(sender, clock_for_sender());
      piggyback_releases(sender, posting_releases_);
      return request_from_sender(sender,
                                 ClearToSend{envelope.send, address_of(this), bytes, expect_bulk(sender, data, bytes)});
    }
    if (unlikely((envelope.send & kSynchronousBit) != 0) && LogicalThread::is_in_use) {
      piggyback_clock(sender, clock_for_sender());
      reply(sender, kReceived, {&envelope.send, 1}, posting_releases_);
    } else if (envelope.send != 0 && (early != nullptr || !give_receipt(sender, envelope))) {
      acknowledge(sender, envelope.send, posting_releases_);
    }
    // A rendezvous message is acknowledged at once, or its sender would wait while the next one is copied.
    if (sent_bytes > kEagerBytes) send_acknowledgements();
    if (pending_answers_ == 0) finish();
  }

  [[gnu::noinline]] STRICTMPI_HOT void accept_unexpected(std::unique_ptr<UnexpectedMessage> unexpected) {
    if (unexpected->end) call_history.add(*unexpected->end);
    accept(unexpected->sender, unexpected->envelope, unexpected->bytes, unexpected->data, unexpected.get());
    send_acknowledgements();
  }

  void accept_chunk(Count offset, Bytes data) {
    unpack(offset, data);
    if (offset + std::ssize(data) == outcome_.status.bytes) note_answer();
  }

  void accept_details(std::string_view details) {
    const std::unique_ptr<Match> match = std::move(suspect_match_);
    SenderDetails sender = observer().check_sender_details(*match, details);
    if (!has_right_size(*match)) report_size_mismatch(*match, std::move(sender));
    note_answer();
  }

 private:
  STRICTMPI_HOT void begin() override {
    if (key.source == kProcNull) {
      outcome_.status = kProcNullStatus;
      return complete();
    }
    if (channel_of(key.context) != Channel::kCollective) note_posting();
    if (unlikely(matched_)) return accept_unexpected(std::move(matched_));
    if (is_scheduling()) return post_as_scheduled();
    post(key);
  }

  void check_message(Peer sender, const Envelope& envelope, Count sent_bytes, const UnexpectedMessage* early) {
    const bool was_unexpected = early != nullptr && !early->was_delayed;
    const Match match{sender, envelope.stamp, sent_bytes,     was_unexpected,    buffer_,
                      made(), posted_,        posting_clock_, completion_clock_, owner()};
    if (envelope.stamp == 0) {
      if (!has_right_size(match)) report_size_mismatch(match, {});
      return;
    }
    const bool may_be_rival = wildcards_before_ > 0 && compare_with_wildcards(match, envelope.key, early);
    const Observer::Fit fit = observer().message_matched(match);
    if (fit == Observer::Fit::kAlways) fitting_stamp_ = envelope.stamp;
    if (fit == Observer::Fit::kNeedsDetails || may_be_rival || !has_right_size(match))
      fetch_mismatch_details(match, envelope.send);
  }

  bool may_be_answer() const {
    return is_programs_receive_ && !is_wildcard_ &&
           static_cast<const Comm*>(owner())->peers()[key.source] == deferred_send.receiver &&
           queues().find(key) == nullptr;
  }

  void start_ahead_of_receipt() {
    start();
    singleton<Replies>().awaiting_receipt = this;
    poll_for_receipt(this);
    singleton<Replies>().awaiting_receipt = nullptr;
    deferred_send.has_receipt ? finish_deferred_send() : post_again_after_send();
  }

  // The send may turn out to be a blocking point, which the posting has to follow.
  [[gnu::noinline]] void post_again_after_send() {
    if (is_posted()) queues().posted.remove(*this);
    finish_deferred_send();
    started_at_ = log_position().points;
    begin();
  }

  // A receipt has no room for a clock, and does not keep the sender's record alive for mismatch details.
  bool give_receipt(Peer sender, const Envelope& envelope) const {
    if ((envelope.send & kDeferredBit) == 0) return false;
    const bool is_enough = pending_answers_ == 0 && releases_from(sender).includes(posting_releases_);
    return engine().transport().give_receipt(sender, is_enough);
  }

  void post(const MatchKey& wanted) {
    UnexpectedMessage* waiting = queues().find(wanted);
    waiting != nullptr ? accept_unexpected(queues().take(*waiting)) : queues().posted.add(*this);
  }

  void note_posting() {
    posting_releases_ = log_position().releases;
    if (unlikely(is_wildcard_)) ++queues().wildcards;
    wildcards_before_ = unlikely(matched_) ? matched_->wildcards_before : queues().wildcards;
    posting_clock_ = share_clock();
    if (unlikely(LogicalThread::times_postings)) posted_ = LogicalThread::current().now();
  }

  // Whoever learns of this match also learns of the matches of some earlier wildcards.
  [[gnu::noinline]] bool compare_with_wildcards(const Match& match, const MatchKey& message,
                                                const UnexpectedMessage* early) {
    MatchAfterWildcards later{match, key, message, wildcards_before_, early && early->was_probed, std::nullopt};
    if (early != nullptr) later.number = early->end->number;
    const auto [revealed, may_be_rival] = observer().matched_after_wildcards(later);
    revealed_wildcard_ = revealed;
    return may_be_rival;
  }

  // A matched receive has had its choice in the probe.
  bool is_scheduled() const { return is_scheduling() && is_programs_receive_; }
  ChoicePoint choice_point() const {
    return operation().point(ChoiceKind::kReceive, signature_of(*static_cast<const Comm*>(owner()), key));
  }
  void note_source(int source) { scheduler().note(choice_point(), {&source, 1}, made().site, operation()); }

  [[gnu::noinline]] void post_as_scheduled() {
    if (!is_programs_receive_) return post(key);
    has_noted_cancellation_ = false;
    const Decision decision = scheduler().is_following() ? scheduler().decide(choice_point()) : Decision();
    only_source = decision.is_forced() ? decision.values.front() : kAnySource;
    queues().has_delayed |= decision.is_forced();
    if (is_tracing()) scheduler().trace(message_event(EventType::kPost, operation(), key));
    post({key.context, decision.is_forced() ? only_source : key.source, key.tag});
  }

  [[gnu::noinline]] void note_match(const MatchKey& message) {
    if (channel_of(key.context) == Channel::kCollective) return;
    if (channel_of(key.context) != Channel::kProgram) return trace_order(EventType::kAwait, key.context, operation());
    if (!is_programs_receive_) return;
    if (is_tracing()) scheduler().trace(message_event(EventType::kMatch, operation(), message));
    if (is_wildcard_) note_source(message.source);
  }

  void await_planned_message() {
    auto is_settled = [this] { return !is_posted() || only_source < 0 || !scheduler().is_following(); };
    engine().wait_until(is_settled);
    trace_order(EventType::kCancel, 0, operation());
  }

  void take_senders_clocks(Peer sender, const MatchKey& message, const UnexpectedMessage* early) {
    const LastClocks& last = last_clocks(sender);
    completion_clock_ = early ? early->senders_clock : last.happens_before.received;
    const bool is_known = posting_releases_.includes(early ? early->senders_releases : last.releases.received);
    if (unlikely(posted_.has_happened())) LogicalThread::withdraw(posted_);
    note_matched_message({message.context, message.source, message.tag});
    if (likely(is_known)) return;
    const VectorClock releases = early ? early->senders_releases : releases_from(sender);
    dependencies_.push_back(depend_on_message(sender, message, releases, key, started_at_, made().site));
  }

  void unpack(Count offset, Bytes data) const {
    const BufferAccessScope moving(made());
    buffer_.unpack(offset, std::ssize(data), data.data());
  }

  [[gnu::noinline]] void request_from_sender(Peer sender, const auto& request) {
    ++pending_answers_;
    ++singleton<Replies>().pending_answers;
    engine().outbox().send(sender, request);
  }

  void note_answer() {
    STRICTMPI_CHECK(pending_answers_ > 0);
    --singleton<Replies>().pending_answers;
    if (--pending_answers_ == 0) finish();
  }

  VectorClock clock_for_sender() const {
    VectorClock clock = posting_clock_;
    clock.add(revealed_wildcard_);
    return clock;
  }

  void finish() {
    if (revealed_wildcard_.has_happened()) completion_clock_.add(revealed_wildcard_);
    complete();
  }

  STRICTMPI_RARE void fetch_mismatch_details(const Match& match, Cookie send) {
    suspect_match_ = std::make_unique<Match>(match);
    request_from_sender(match.sender, DetailsRequest{send, address_of(this)});
  }

  bool is_partitioned() const { return channel_of(key.context) == Channel::kPartitioned; }

  bool has_right_size(const Match& match) const {
    return match.bytes == capacity_ || (match.bytes < capacity_ && !is_partitioned());
  }

  STRICTMPI_RARE void report_size_mismatch(const Match& match, SenderDetails sender) {
    Problem problem = is_partitioned()
                          ? Problem(problem::PartitionSize{match.sender.index, match.bytes, capacity_, sender.send})
                          : problem::MessageTruncated{match.bytes, match.sender.index, capacity_, sender.send};
    problem.history = std::move(sender.history);
    if (match.bytes > capacity_) return fail(problem);
    problem.blame(made());
    observer().tolerated(problem);
  }

  // Returns nullopt unless the send and receive buffers are both contiguous.
  std::optional<DataLocation> direct_source(Bytes data) const {
    DataLocation location{};
    std::memcpy(&location, data.data(), sizeof location);
    return location.data != 0 && buffer_.is_contiguous() ? std::optional(location) : std::nullopt;
  }

  // Prepares a transfer from buffer to buffer, and returns its ticket, or zero if the data has to come in packets.
  Ticket expect_bulk(Peer sender, Bytes data, Count bytes) const {
    if (!direct_source(data)) return 0;
    const BufferAccessScope moving(made());
    return engine().transport().expect_bulk(sender,
                                            {pointer_to<std::byte>(buffer_.start()), static_cast<std::size_t>(bytes)});
  }

  // Copies rendezvous data straight from the sender's memory. Returns false if that fails, or if the sender has given
  // the buffer back to the program.
  [[gnu::noinline]] bool read_from_sender(Peer sender, Bytes data, Count bytes) const {
    const std::optional<DataLocation> location = direct_source(data);
    if (!location) return false;
    Word withdrawn = 1;
    const RemoteRead reads[] = {{location->data, pointer_to(buffer_.start()), bytes},
                                {location->withdrawn, &withdrawn, sizeof withdrawn}};
    return engine().transport().read(sender, reads) && withdrawn == 0;
  }

  const Buffer buffer_;
  const Count capacity_;
  const Status::Subject subject_;
  const bool is_wildcard_;
  const bool is_programs_receive_;
  bool has_noted_cancellation_ = false;
  // See Observer::Fit::kAlways.
  Stamp fitting_stamp_ = 0;
  // See MatchAfterWildcards and Observer::WildcardComparison.
  Count wildcards_before_ = 0;
  ClockEpoch revealed_wildcard_;
  // The epoch and the clocks of this run's posting.
  ClockEpoch posted_;
  VectorClock posting_clock_;
  VectorClock posting_releases_;
  // The message from a matched probe, until the receive starts.
  std::unique_ptr<UnexpectedMessage> matched_;
  // The match whose mismatch details are being fetched.
  std::unique_ptr<Match> suspect_match_;
  // How many of this receive's ClearToSend and DetailsRequest packets are not yet answered in full.
  int pending_answers_ = 0;
};

[[gnu::noinline]] STRICTMPI_HOT void queue_unexpected(Peer sender, const Envelope& envelope, Count bytes, Bytes data) {
  queues().has_delayed |= (envelope.send & kWithheldBit) != 0;
  const auto end = envelope.stamp != 0 ? std::optional(number_message(sender, false)) : std::nullopt;
  if (end) ++counters.messages_unexpected;
  auto* message = new UnexpectedMessage(sender, envelope, bytes, end, data);
  message->was_delayed = queues().has_delayed && queues().posted.find(envelope.key) != nullptr;
  queues().unexpected.add(*message);
  if ((envelope.send & kDeferredBit) != 0) engine().transport().give_receipt(sender, false);
}

void match_incoming(Peer sender, const Envelope& envelope, Count bytes, Bytes data) {
  PostedReceives& receives = queues().posted;
  const bool may_be_delayed = queues().has_delayed || (envelope.send & kWithheldBit) != 0;
  PostedEntry* posted = may_be_delayed ? queues().receive_for(envelope, nullptr) : receives.find(envelope.key);
  if (posted == nullptr) return queue_unexpected(sender, envelope, bytes, data);
  receives.remove(*posted);
  if (posted == singleton<Replies>().awaiting_receipt && !has_receipt_for_deferred_send(true))
    return queue_unexpected(sender, envelope, bytes, data);
  if (envelope.stamp != 0) call_history.add(number_message(sender, false));
  static_cast<Receive*>(posted)->accept(sender, envelope, bytes, data, nullptr);
  if (may_be_delayed) match_delayed_messages();
}

std::vector<const UnexpectedMessage*> probed_messages(std::optional<SessionId> session = std::nullopt) {
  std::vector<const UnexpectedMessage*> messages;
  for (const Object* object : handle_table(Kind::kMessage).objects()) {
    if (session && object->session != session) continue;
    if (const auto& unexpected = static_cast<const Message*>(object)->unexpected) messages.push_back(unexpected.get());
  }
  return messages;
}

}  // namespace

Message::Message() : Object(kKind) {}

Message::Message(std::unique_ptr<UnexpectedMessage> unexpected, Comm& comm)
    : Object(kKind), unexpected(std::move(unexpected)), comm(comm) {}

Message::~Message() = default;

Message& message_no_proc() {
  return the_predefined<Message>();
}

STRICTMPI_HOT Ref<Request> make_receive(const Buffer& buffer, const Route& route) {
  return make_ref<Receive>(buffer, &route.comm, key_of(route));
}

Ref<Request> make_matched_receive(const Buffer& buffer, Message& message) {
  const MatchKey key = message.unexpected ? message.unexpected->key : MatchKey{0, kProcNull, kAnyTag};
  Ref<Request> receive = make_ref<Receive>(buffer, message.comm.get(), key, std::move(message.unexpected));
  message.release();
  return receive;
}

STRICTMPI_RARE bool has_unreceived_message_before(const MatchKey& pattern, std::optional<std::uint32_t> number) {
  auto is_earlier_match = [&](const UnexpectedMessage* each) {
    if (each == nullptr || each->key.context != pattern.context || each->key.source != pattern.source) return false;
    const bool is_earlier = !number || static_cast<std::int32_t>(each->end->number - *number) < 0;
    return is_earlier && (pattern.tag == kAnyTag || each->key.tag == pattern.tag);
  };
  return is_earlier_match(static_cast<UnexpectedMessage*>(queues().unexpected.find(pattern))) ||
         std::ranges::any_of(probed_messages(), is_earlier_match);
}

// A match can free messages that came before, so the search then begins again.
STRICTMPI_RARE void match_delayed_messages() {
  for (UnexpectedEntry* each = queues().unexpected.oldest(); each != nullptr && !queues().posted.empty();) {
    PostedEntry* receive = queues().receive_for(static_cast<UnexpectedMessage*>(each)->envelope, each);
    if (receive == nullptr) {
      each = each->links_in_order.next;
      continue;
    }
    queues().posted.remove(*receive);
    static_cast<Receive*>(receive)->accept_unexpected(queues().take(*each));
    each = queues().unexpected.oldest();
  }
  if (!is_scheduling() || !scheduler().is_following()) queues().has_delayed = false;
}

bool is_receiving_data() {
  return singleton<Replies>().pending_answers > 0;
}

void acknowledge_probed_messages(SessionId session) {
  for (const UnexpectedMessage* unexpected : probed_messages(session)) {
    reply(unexpected->sender, kReceived, {&unexpected->envelope.send, 1});
  }
}

void send_acknowledgements() {
  auto& replies = singleton<Replies>();
  if (replies.batch_size == 0) return;
  reply(replies.acknowledged_peer, kReceived, std::span(replies.acknowledgements).first(replies.batch_size),
        replies.acknowledged_releases);
  replies.batch_size = 0;
}

template <>
STRICTMPI_HOT void deliver_packet<EagerMessage>(const Packet& packet) {
  const Bytes data = packet.data_after<EagerMessage>();
  match_incoming(packet.sender(), packet.header<EagerMessage>().envelope, std::ssize(data), data);
}

void on_packet(Peer sender, const RendezvousRequest& message, Bytes data) {
  match_incoming(sender, message.envelope, message.bytes, data);
}

void on_packet(Peer sender, const DetailsReply& reply, Bytes data) {
  pointer_to<Receive>(reply.receive)->accept_details(take_reassembled(sender, data));
}

void on_packet(Peer /*sender*/, const Data& chunk, Bytes data) {
  pointer_to<Receive>(chunk.receive)->accept_chunk(chunk.offset, data);
}

void on_packet(Peer sender, const Cancel& cancel, Bytes /*data*/) {
  UnexpectedEntry* entry = queues().unexpected.find(cancel.key);
  while (entry != nullptr && static_cast<UnexpectedMessage*>(entry)->envelope.send != cancel.send) {
    entry = queues().unexpected.next(*entry, cancel.key);
  }
  if (entry != nullptr) {
    queues().take(*entry);
    reply(sender, kCancelled, {&cancel.send, 1});
    if (queues().has_delayed) match_delayed_messages();
    return;
  }
  for (const UnexpectedMessage* unexpected : probed_messages()) {
    if (unexpected->sender == sender && unexpected->envelope.send == cancel.send)
      reply(sender, kProbed, {&cancel.send, 1});
  }
}

}  // namespace strictmpi
