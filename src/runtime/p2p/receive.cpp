#include "runtime/p2p/receive.h"

#include "generated/catalogue.h"
#include "runtime/base/immortal.h"
#include "runtime/job/counters.h"
#include "runtime/objects/handle_table.h"
#include "runtime/ordering/carriage.h"
#include "runtime/p2p/match.h"
#include "runtime/p2p/numbering.h"
#include "runtime/p2p/protocol.h"
#include "runtime/progress/letters.h"

namespace strictmpi {

// A message that came before its receive.
struct Arrival : ArrivedEntry, Pooled {
  Arrival(Peer sender, const Envelope& envelope, Count bytes, std::optional<MessageEnd> end, Bytes data)
      : sender(sender),
        envelope(envelope),
        bytes(bytes),
        end(end),
        data(data.begin(), data.end()),
        senders_past(clock_from(sender)) {
    key = envelope.key;
  }

  Peer sender;
  Envelope envelope;
  Count bytes;
  std::optional<MessageEnd> end;
  absl::InlinedVector<std::byte, 64> data;
  VectorClock senders_past;
};

namespace {

using enum SendReply::Fate;

constexpr Status kFromNobody{.source = kProcNull};
// The sender deals with these while the next are matched.
constexpr std::size_t kAcknowledgedTogether = 12;

struct Queues : MadeAtLoad {
  PostedReceives posted;
  // Owns its arrivals.
  ArrivedMessages arrived;
  // Receives that are matched and still need their senders.
  Count unfinished = 0;
  Peer acknowledged_peer;
  std::vector<Cookie> acknowledgements;
  // What precedes any receive that has been posted.
  VectorClock before_posting;
};

[[gnu::noinline]] STRICTMPI_HOT void reply(Peer sender, SendReply::Fate fate, std::span<const Cookie> transfers) {
  send_ahead(sender, immortal<Queues>().before_posting);
  engine().outbox().send(sender, SendReply{fate}, std::ssize(std::as_bytes(transfers)),
                         [&](std::byte* to) { std::memcpy(to, transfers.data(), transfers.size_bytes()); });
}

void acknowledge(Peer sender, Cookie transfer) {
  auto& queues = immortal<Queues>();
  if (sender != queues.acknowledged_peer) send_acknowledgements();
  queues.acknowledged_peer = sender;
  queues.acknowledgements.push_back(transfer);
  if (queues.acknowledgements.size() == kAcknowledgedTogether) send_acknowledgements();
}

std::unique_ptr<Arrival> take(ArrivedEntry& entry) {
  immortal<Queues>().arrived.remove(entry);
  return std::unique_ptr<Arrival>(static_cast<Arrival*>(&entry));
}

MatchKey key_of(const Route& route) {
  return {route.context(), route.rank, route.tag};
}

// A message on the library's own channels stands for a call that the source has to make.
Need need_of(const Comm& comm, const MatchKey& key, const Call* started) {
  const Channel channel = channel_of(key.context);
  const RankRange sources = key.source == kAnySource ? RankRange{0, comm.peer_count()} : RankRange::only(key.source);
  if (is_programs(channel)) return {NeedKind::kMessage, &comm, sources, key.tag, {}, started, channel};
  const int programs_tag = channel == Channel::kCreation ? key.tag & kTagUpperBound : kAnyTag;
  return {NeedKind::kSameCall, &comm, sources, programs_tag, {}, started, channel};
}

class Receive : public Request, public PostedEntry {
 public:
  Receive(const Buffer& buffer, Comm* comm, MatchKey key, std::unique_ptr<Arrival> matched = nullptr)
      : Request(comm), PostedEntry{.key = key}, buffer_(buffer), room_(buffer.bytes()), matched_(std::move(matched)) {
    note_maker();
  }

  STRICTMPI_HOT ~Receive() override = default;

  bool is_posted() const override { return order != 0; }

  void list_needs(Needs& needs) const override {
    if (is_posted()) needs.push_back(need_of(*static_cast<const Comm*>(owner()), key, &made()));
  }

  void cancel() override {
    if (!is_posted()) return;
    immortal<Queues>().posted.remove(*this);
    outcome_.status.is_cancelled = true;
    complete();
  }

  void accept(Peer sender, const Envelope& envelope, Count sent_bytes, Bytes data, const Arrival* early) {
    if (Strand::is_in_use && channel_of(key.context) != Channel::kCollective)
      preceding_ = early ? early->senders_past : clock_from(sender);
    const Count fitting = std::min(sent_bytes, room_);
    const Count bytes = admits_data(fitting) ? fitting : 0;
    outcome_.status = {envelope.key.source, envelope.key.tag, bytes};
    const Match match{sender, envelope.stamp, sent_bytes, early != nullptr, buffer_, made()};
    if (envelope.stamp == 0) {
      if (!has_right_size(match)) object_to_size(match, {});
    } else {
      ++counters.messages_received;
      counters.bytes_received += bytes;
      if (observer().message_matched(match) || !has_right_size(match)) inquire(match, envelope.transfer);
    }

    if (sent_bytes <= kEagerBytes) {
      unpack(0, data.first(bytes));
    } else if (bytes > 0 && !read_from_sender(sender, data, bytes)) {
      return ask_sender(sender, Pull{envelope.transfer, address_of(this), bytes, expect_bulk(sender, data, bytes)});
    }
    if (envelope.transfer != 0) acknowledge(sender, envelope.transfer);
    // The next large message would keep this one's sender waiting.
    if (sent_bytes > kEagerBytes) send_acknowledgements();
    if (open_questions_ == 0) complete();
  }

  void accept_chunk(Count offset, Bytes data) {
    unpack(offset, data);
    if (offset + std::ssize(data) == outcome_.status.bytes) note_answer();
  }

  void accept_testimony(std::string_view testimony) {
    const std::unique_ptr<Match> match = std::move(inquired_);
    Testified sender = observer().hear(*match, testimony);
    if (!has_right_size(*match)) object_to_size(*match, std::move(sender));
    note_answer();
  }

 private:
  STRICTMPI_HOT void begin() override {
    if (key.source == kProcNull) {
      outcome_.status = kFromNobody;
      return complete();
    }
    auto& queues = immortal<Queues>();
    if (channel_of(key.context) != Channel::kCollective) queues.before_posting.add(share_past());
    if (matched_) return accept_early(std::move(matched_));
    ArrivedEntry* waiting = queues.arrived.find(key);
    waiting != nullptr ? accept_early(take(*waiting)) : queues.posted.add(*this);
  }

  [[gnu::noinline]] STRICTMPI_HOT void accept_early(std::unique_ptr<Arrival> arrival) {
    if (arrival->end) call_history.add(*arrival->end);
    accept(arrival->sender, arrival->envelope, arrival->bytes, arrival->data, arrival.get());
    send_acknowledgements();
  }

  void unpack(Count offset, Bytes data) const {
    const MovingDataOf moving(made());
    buffer_.unpack(offset, std::ssize(data), data.data());
  }

  [[gnu::noinline]] void ask_sender(Peer sender, const auto& question) {
    ++open_questions_;
    ++immortal<Queues>().unfinished;
    send_ahead(sender, immortal<Queues>().before_posting);
    engine().outbox().send(sender, question);
  }

  void note_answer() {
    --immortal<Queues>().unfinished;
    if (--open_questions_ == 0) complete();
  }

  STRICTMPI_RARE void inquire(const Match& match, Cookie transfer) {
    inquired_ = std::make_unique<Match>(match);
    ask_sender(match.sender, Inquiry{transfer, address_of(this)});
  }

  bool is_partitioned() const { return channel_of(key.context) == Channel::kPartitioned; }

  bool has_right_size(const Match& match) const {
    return match.bytes == room_ || (match.bytes < room_ && !is_partitioned());
  }

  STRICTMPI_RARE void object_to_size(const Match& match, Testified sender) {
    Problem problem = is_partitioned()
                          ? Problem(problem::PartitionSize{match.sender.index, match.bytes, room_, sender.send})
                          : problem::MessageTruncated{match.bytes, match.sender.index, room_, sender.send};
    problem.history = std::move(sender.history);
    if (match.bytes > room_) return fail(std::move(problem));
    problem.blame(made());
    observer().tolerated(problem);
  }

  // None unless both sides are contiguous.
  std::optional<DataLocation> direct_source(Bytes data) const {
    DataLocation location{};
    std::memcpy(&location, data.data(), sizeof location);
    return location.data != 0 && buffer_.is_contiguous() ? std::optional(location) : std::nullopt;
  }

  Ticket expect_bulk(Peer sender, Bytes data, Count bytes) const {
    if (!direct_source(data)) return 0;
    const MovingDataOf moving(made());
    return engine().transport().expect_bulk(sender,
                                            {pointer_to<std::byte>(buffer_.start()), static_cast<std::size_t>(bytes)});
  }

  [[gnu::noinline]] bool read_from_sender(Peer sender, Bytes data, Count bytes) const {
    const std::optional<DataLocation> location = direct_source(data);
    if (!location) return false;
    Word withdrawn = 1;
    const RemoteRead reads[] = {{location->data, pointer_to(buffer_.start()), bytes},
                                {location->withdrawn, &withdrawn, sizeof withdrawn}};
    return engine().transport().read(sender, reads) && withdrawn == 0;
  }

  const Buffer buffer_;
  const Count room_;
  std::unique_ptr<Arrival> matched_;
  std::unique_ptr<Match> inquired_;
  int open_questions_ = 0;
};

[[gnu::noinline]] STRICTMPI_HOT void arrive_early(Peer sender, const Envelope& envelope, Count bytes, Bytes data) {
  const auto end = envelope.stamp != 0 ? std::optional(number_message(sender, false)) : std::nullopt;
  if (end) ++counters.messages_unexpected;
  immortal<Queues>().arrived.add(*new Arrival(sender, envelope, bytes, end, data));
}

void arrive(Peer sender, const Envelope& envelope, Count bytes, Bytes data) {
  PostedReceives& receives = immortal<Queues>().posted;
  PostedEntry* posted = receives.find(envelope.key);
  if (posted == nullptr) return arrive_early(sender, envelope, bytes, data);
  receives.remove(*posted);
  if (envelope.stamp != 0) call_history.add(number_message(sender, false));
  static_cast<Receive*>(posted)->accept(sender, envelope, bytes, data, nullptr);
}

std::vector<const Arrival*> probed_arrivals(std::optional<SessionId> session = std::nullopt) {
  std::vector<const Arrival*> arrivals;
  for (const Object* object : handle_table(Kind::kMessage).objects()) {
    if (session && object->session != session) continue;
    if (const auto& arrival = static_cast<const Message*>(object)->arrival) arrivals.push_back(arrival.get());
  }
  return arrivals;
}

auto needs_of_probe(const Route& route) {
  return [&route] { return Alternatives{{need_of(route.comm, key_of(route), nullptr)}}; };
}

std::optional<Probe> look_for(const Route& route, Probing probing) {
  if (route.rank == kProcNull) return Probe{kFromNobody, message_from_nobody()};
  ArrivedEntry* entry = immortal<Queues>().arrived.find(key_of(route));
  if (entry == nullptr) return std::nullopt;
  const auto& arrival = *static_cast<Arrival*>(entry);
  learn(arrival.senders_past);
  Probe found{{entry->key.source, entry->key.tag, arrival.bytes}};
  if (probing == Probing::kTake) found.message = make_ref<Message>(take(*entry), route.comm);
  return found;
}

}  // namespace

Message::Message() : Object(kKind) {}

Message::Message(std::unique_ptr<Arrival> arrival, Comm& comm)
    : Object(kKind), arrival(std::move(arrival)), comm(comm) {}

Message::~Message() = default;

Message& message_from_nobody() {
  return the_predefined<Message>();
}

STRICTMPI_HOT Ref<Request> make_receive(const Buffer& buffer, const Route& route) {
  return make_ref<Receive>(buffer, &route.comm, key_of(route));
}

Ref<Request> make_matched_receive(const Buffer& buffer, Message& message) {
  const MatchKey key = message.arrival ? message.arrival->key : MatchKey{0, kProcNull, kAnyTag};
  Ref<Request> receive = make_ref<Receive>(buffer, message.comm.get(), key, std::move(message.arrival));
  message.release();
  return receive;
}

Probe probe(const Route& route, Probing probing) {
  std::optional<Probe> found;
  engine().wait_until([&] { return found || (found = look_for(route, probing)); }, needs_of_probe(route));
  return found.value();
}

std::optional<Probe> try_probe(const Route& route, Probing probing) {
  std::optional<Probe> found;
  engine().poll([&] { return found || (found = look_for(route, probing)); }, needs_of_probe(route));
  return found;
}

bool is_receiving_data() {
  return immortal<Queues>().unfinished > 0;
}

void settle_probed_messages(SessionId session) {
  for (const Arrival* arrival : probed_arrivals(session)) {
    reply(arrival->sender, kReceived, {&arrival->envelope.transfer, 1});
  }
}

void send_acknowledgements() {
  auto& queues = immortal<Queues>();
  if (queues.acknowledgements.empty()) return;
  reply(queues.acknowledged_peer, kReceived, queues.acknowledgements);
  queues.acknowledgements.clear();
}

STRICTMPI_HOT void on_packet(Peer sender, const SmallMessage& message, Bytes data) {
  arrive(sender, message.envelope, std::ssize(data), data);
}

void on_packet(Peer sender, const LargeMessage& message, Bytes data) {
  arrive(sender, message.envelope, message.bytes, data);
}

void on_packet(Peer sender, const Answer& answer, Bytes data) {
  pointer_to<Receive>(answer.receive)->accept_testimony(take_letter(sender, data));
}

void on_packet(Peer /*sender*/, const Data& chunk, Bytes data) {
  pointer_to<Receive>(chunk.receive)->accept_chunk(chunk.offset, data);
}

void on_packet(Peer sender, const Cancel& cancel, Bytes /*data*/) {
  ArrivedEntry* entry = immortal<Queues>().arrived.find(cancel.key);
  while (entry != nullptr && static_cast<Arrival*>(entry)->envelope.transfer != cancel.transfer) {
    entry = immortal<Queues>().arrived.next_alike(*entry);
  }
  if (entry != nullptr) {
    take(*entry);
    return reply(sender, kCancelled, {&cancel.transfer, 1});
  }
  for (const Arrival* arrival : probed_arrivals()) {
    if (arrival->sender == sender && arrival->envelope.transfer == cancel.transfer)
      reply(sender, kProbed, {&cancel.transfer, 1});
  }
}

}  // namespace strictmpi
