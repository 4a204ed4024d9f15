#include "runtime/p2p/send.h"

#include "runtime/buffering/blocking_log.h"
#include "runtime/datatypes/numbers.h"
#include "runtime/p2p/buffered.h"
#include "runtime/p2p/deferred_send.h"
#include "runtime/p2p/held_send.h"
#include "runtime/p2p/numbering.h"
#include "runtime/p2p/protocol.h"
#include "runtime/progress/clock_piggybacking.h"
#include "runtime/progress/flow_control.h"
#include "runtime/progress/fragmentation.h"
#include "runtime/scheduler/scheduler.h"
#include "runtime/state/counters.h"

namespace strictmpi {
namespace {

// The request of a send, and the record of its message, which is in flight from its envelope to the receiver's final
// reply. The record's address is the message's cookie. A message in flight holds a reference to its record, and so
// outlasts a run that is released.
class Send final : public Request, public HeldSend {
 public:
  struct Copy {
    Memory memory;
    // The layout of the program's datatype, which the checks need, since the copy is only packed bytes.
    LayoutRef described;
    ClockEpoch reception;
  };

  Send(SendMode mode, const Buffer& data, const Route& route)
      : Request(&route.comm),
        mode_(mode),
        data_(data),
        bytes_(data.bytes()),
        route_(route),
        peer_(is_local() ? Peer() : route.peer()),
        key_{route.context(), route.own_rank(), route.tag} {
    if (mode != SendMode::kInternal) record_creating_call();
  }

  STRICTMPI_HOT ~Send() override = default;

  static Send& of(Cookie cookie) { return *pointer_to<Send>(cookie & ~kCookieBits); }
  static std::vector<UnmatchedSend> unmatched();

  Outcome start_and_wait() override;
  void await() override;
  bool has_standard_send() const override { return is_held(); }
  void cancel() override;
  bool is_local() const override { return route_.rank == kProcNull; }
  bool can_be_repeated() const override { return !copy_; }
  void abandon() override;
  void list_edges(WaitForEdges& edges) const override;
  // Counts the message towards flow control, since the program will not wait for it.
  void charge_flow_control();
  void keep(Copy copy) { copy_ = std::make_unique<Copy>(std::move(copy)); }

  void send_mismatch_details(Cookie receive) const {
    send_fragmented(peer_, DetailsReply{receive}, observer().mismatch_details(made(), described()));
  }
  // The two answers to a ClearToSend: Data packets, or a transfer from buffer to buffer if it has a ticket.
  void stream(Cookie receive, Count bytes);
  void send_bulk(const ClearToSend& clear_to_send);
  // Handles the clocks that the receiver's reply carries, which are those of the receive's posting.
  void note_match();
  // Ends the message's flight, which may destroy the record.
  void finish(bool was_cancelled);

 private:
  static ListLinks<Send>& links_of(Send& send) { return send.links_; }

  void begin() override;
  void begin_with_successor();
  void child_completed(Request& successor) override;
  void begin_as_scheduled();
  void take_stamp();
  void send_eager(Cookie cookie) const;
  void request_rendezvous() const;
  void complete_early() override;
  void complete_run();
  Ref<Dependency> add_dependency(const VectorClock& after);
  void note_receivers_releases();
  void note_cancellation(bool was_cancelled);

  bool is_held() const { return mode_ == SendMode::kStandard || mode_ == SendMode::kReady; }
  bool is_eager() const { return bytes_ <= kEagerBytes; }
  bool is_blocking_point() const {
    return mode_ != SendMode::kInternal && is_in_own_job(peer_) && !(is_held() && may_be_relied_on());
  }
  Count bytes() const override { return bytes_; }
  const Buffer& data() const { return released_data_ ? released_data_->buffer : data_; }
  // The layout that the checks compare with the receiver's.
  const Layout& described() const {
    if (unlikely(packed_types_)) return *packed_types_;
    return unlikely(copy_) ? *copy_->described : *data_.layout;
  }
  Cookie cookie() const {
    return address_of(this) | (mode_ == SendMode::kSynchronous ? kSynchronousBit : 0) |
           (planned_cancellation_ == protocol::kCancelled ? kWithheldBit : 0) | (is_deferred_ ? kDeferredBit : 0);
  }
  ChoicePoint cancellation_point() const {
    return operation().point(ChoiceKind::kCancel, hash_of(route_.rank, route_.tag));
  }

  static inline IntrusiveList<Send> in_flight;

  const SendMode mode_;
  const Buffer data_;
  const Count bytes_;
  const Route route_;
  const Peer peer_;
  const MatchKey key_;
  Stamp stamp_ = 0;
  // `copy_` is null if the data is sent from the program's own buffer.
  std::unique_ptr<Copy> copy_;
  // The record that carries out the current run, if the message of an earlier one was still in flight at its start.
  Ref<Send> successor_;
  // What the scheduler wants of a cancellation, if anything.
  std::optional<int> planned_cancellation_;
  // The scheduler has yet to be told how a cancellation ends.
  bool is_cancelling_ = false;
  bool is_deferred_ = false;

  bool is_in_flight_ = false;
  // The message is in flight, and its run has not completed.
  bool awaits_reply_ = false;
  bool is_matched_ = false;
  bool is_reported_lost_ = false;
  // A copy of the data, which exists only once a rendezvous send has been released.
  std::unique_ptr<OwnedBuffer> released_data_;
  // The dependency of a released send, which the receiver's reply completes.
  Ref<Dependency> release_;
  const Layout* packed_types_ = nullptr;
  FlowControlCredit credit_;
  // The receiver reads this word; see DataLocation::withdrawn.
  std::atomic<Word> withdrawn_ = 0;
  ListLinks<Send> links_;
};

STRICTMPI_HOT void Send::begin() {
  if (unlikely(is_in_flight_)) return begin_with_successor();
  successor_ = nullptr;
  outcome_.status.subject = Status::kSend;
  if (route_.rank == kProcNull) return complete();

  const bool is_ready = mode_ == SendMode::kReady;
  if (is_ready) observer().ready_send_starting();
  if (is_scheduling()) begin_as_scheduled();
  if (route_.channel != Channel::kCollective) {
    VectorClock clock = share_clock();
    if (unlikely(copy_) && copy_->reception.has_happened()) clock.add(copy_->reception);
    piggyback_clock(peer_, clock);
    piggyback_releases(peer_, log_position().releases);
  }
  const bool is_internal = mode_ == SendMode::kInternal;
  if (is_internal && is_eager()) {
    send_eager(0);
    return complete();
  }

  if ((unlikely(stamp_ == 0) || unlikely(Observer::knows_packed_types)) && !is_internal) take_stamp();
  likely(is_eager()) ? send_eager(cookie()) : request_rendezvous();
  add_reference();
  in_flight.push_back(*this, links_of);
  is_in_flight_ = awaits_reply_ = true;
  is_matched_ = is_reported_lost_ = false;
  if (is_internal) return;
  call_history.add(number_message(peer_, true));
  ++counters.messages_sent;
  counters.bytes_sent += bytes_;
  // The receiver has to take a ready send at once, to check whether its receive is already posted.
  if (is_ready) engine().transport().wake_slow_peers(WakeUpScope::kAll);
}

[[gnu::noinline]] void Send::begin_with_successor() {
  successor_ = make_ref<Send>(mode_, data_, route_);
  successor_->record_creating_call(made());
  successor_->start(this);
}

void Send::child_completed(Request& successor) {
  outcome_ = successor.collect();
  complete();
}

[[gnu::noinline]] void Send::begin_as_scheduled() {
  if (route_.channel == Channel::kCollective) return;
  if (route_.channel != Channel::kProgram) return trace_order(EventType::kRelease, route_.context());
  const Decision decision = scheduler().is_following() ? scheduler().decide(cancellation_point()) : Decision();
  planned_cancellation_ = decision.is_forced() ? std::optional(decision.values.front()) : std::nullopt;
  if (!is_tracing() || !is_in_own_job(peer_)) return;
  TraceEvent event = message_event(EventType::kSend, operation(), key_, mode_ == SendMode::kSynchronous);
  event.peer = peer_.index;
  scheduler().trace(event);
}

// A buffer can be packed anew between the runs of a send. Otherwise its stamp stays the same.
void Send::take_stamp() {
  if (unlikely(Observer::knows_packed_types)) packed_types_ = observer().packed_types(data_, made().site.stack);
  stamp_ = observer().stamp(described(), made().site.stack, mode_ == SendMode::kReady);
}

void Send::send_eager(Cookie cookie) const {
  engine().outbox().send(peer_, EagerMessage{{key_, cookie, stamp_}}, bytes_,
                         [this](std::byte* to) { data_.pack(0, bytes_, to); });
}

[[gnu::noinline]] void Send::request_rendezvous() const {
  const DataLocation location{data_.is_contiguous() ? data_.start() : 0, address_of(&withdrawn_)};
  engine().outbox().send(peer_, RendezvousRequest{{key_, cookie(), stamp_}, bytes_}, sizeof location,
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

void Send::note_match() {
  is_matched_ = true;
  // Only a synchronous send promises that the posting of its receive happens before its completion.
  if (mode_ == SendMode::kSynchronous) completion_clock_ = clock_from(peer_);
  if (release_ || are_releases_in_use) note_receivers_releases();
}

[[gnu::noinline]] void Send::note_receivers_releases() {
  const VectorClock after = releases_from(peer_);
  if (release_) return log_late_match(*release_, after);
  if (awaits_reply_ && has_new_releases(after) && is_blocking_point()) add_dependency(after);
}

STRICTMPI_RARE Ref<Dependency> Send::add_dependency(const VectorClock& after) {
  const EdgeKind kind = is_held() ? EdgeKind::kReceiveOrBuffer : EdgeKind::kReceive;
  return dependencies_.emplace_back(make_ref<Dependency>(kind, RankSet{static_cast<int>(peer_.index)}, route_.context(),
                                                         route_.tag, made().site, after));
}

void Send::complete_early() {
  ++counters.sends_released;
  if (!is_eager()) {
    const BufferAccessScope moving(made());
    released_data_ = std::make_unique<OwnedBuffer>(OwnedBuffer::packed_copy_of(data()));
    withdrawn_ = 1;
  }
  if (is_blocking_point()) {
    release_ = add_dependency({});
    release_->is_released = release_->is_unmatched = true;
  }
  complete_run();
}

void Send::finish(bool was_cancelled) {
  is_in_flight_ = false;
  in_flight.erase(*this, links_of);
  end_hold();
  credit_.refund();
  released_data_.reset();
  release_ = nullptr;
  withdrawn_.store(0, std::memory_order_relaxed);
  if (awaits_reply_) {
    outcome_.status.is_cancelled = was_cancelled;
    complete_run();
  }
  drop_reference();
}

void Send::complete_run() {
  if (!std::exchange(awaits_reply_, false)) return;
  if (is_cancelling_) note_cancellation(outcome_.status.is_cancelled);
  complete();
}

STRICTMPI_RARE void Send::note_cancellation(bool was_cancelled) {
  is_cancelling_ = false;
  const int outcome = was_cancelled ? protocol::kCancelled : protocol::kSucceeded;
  if (was_cancelled) trace_order(EventType::kCancelled, 0, operation());
  scheduler().note(cancellation_point(), {&outcome, 1}, made().site, operation());
}

void Send::list_edges(WaitForEdges& edges) const {
  if (successor_) return successor_->list_edges(edges);
  if (is_matched_ || (is_held() && can_be_released())) return;
  const EdgeKind kind = is_held() && !may_be_buffered() ? EdgeKind::kReceiveOrBuffer : EdgeKind::kReceive;
  edges.push_back({kind, &route_.comm, RankRange::only(route_.rank), route_.tag, {}, &made(), route_.channel});
}

// The first run waits, since a receiver that finds a mismatch has to ask the sender, who could have crashed by then.
STRICTMPI_HOT Outcome Send::start_and_wait() {
  if (!is_local()) engine().transport().prefetch_room(peer_);
  is_deferred_ = has_run() && mode_ == SendMode::kStandard && is_eager() && !is_local() && begin_deferred_send(peer_);
  start();
  if (!is_deferred_) return wait_for(*this);
  add_reference();
  deferred_send = {this, peer_};
  return {kEmptyStatus};
}

STRICTMPI_HOT void Send::await() {
  Send& current = successor_ ? *successor_ : *this;
  if (current.awaits_reply_ && is_held()) current.begin_hold();
}

void Send::abandon() {
  charge_flow_control();
  Request::abandon();
}

void Send::charge_flow_control() {
  if (successor_) return successor_->charge_flow_control();
  if (awaits_reply_) credit_.charge(is_eager() || copy_ ? bytes_ : 0);
}

void Send::cancel() {
  if (successor_) return successor_->cancel();
  if (is_scheduling() && route_.channel == Channel::kProgram && route_.rank != kProcNull && !is_cancelling_) {
    if (planned_cancellation_ == protocol::kSucceeded)
      engine().wait_until([this] { return !awaits_reply_ || !scheduler().is_following(); });
    trace_order(EventType::kCancel, 0, operation());
    is_cancelling_ = true;
    if (!awaits_reply_) note_cancellation(false);
  }
  if (!awaits_reply_) return;
  engine().outbox().send(peer_, Cancel{key_, cookie()});
  keep_held();
}

std::vector<UnmatchedSend> Send::unmatched() {
  std::vector<UnmatchedSend> sends;
  for (Send* each = in_flight.front(); each != nullptr; each = each->links_.next) {
    const bool is_listed = each->mode_ != SendMode::kInternal && !each->is_matched_ && !each->is_reported_lost_;
    if (is_listed) sends.push_back({each->made(), each->route_, each->bytes_, each->is_reported_lost_});
  }
  return sends;
}

}  // namespace

STRICTMPI_HOT Ref<Request> make_send(SendMode mode, const Buffer& data, const Route& route) {
  if (mode == SendMode::kBuffered) return make_buffered_send(data, route);
  return make_ref<Send>(mode, data, route);
}

Ref<Request> make_send_of_copy(SendMode mode, const Buffer& data, const Route& route, ClockEpoch reception) {
  OwnedBuffer packed = OwnedBuffer::packed_copy_of(route.rank == kProcNull ? Buffer() : data);
  const auto send = make_ref<Send>(mode, packed.buffer, route);
  const Layout* types = Observer::knows_packed_types ? observer().packed_types(data, send->made().site.stack) : nullptr;
  send->keep({std::move(packed.memory), types != nullptr ? LayoutRef(types) : data.layout, reception});
  return send;
}

void finish_received_send(Request& send) {
  static_cast<Send&>(send).finish(false);
}

void charge_flow_control(Request& send) {
  static_cast<Send&>(send).charge_flow_control();
}

std::vector<UnmatchedSend> unmatched_sends() {
  return Send::unmatched();
}

void on_packet(Peer /*sender*/, const DetailsRequest& request, Bytes /*data*/) {
  Send::of(request.send).send_mismatch_details(request.receive);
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

void on_packet(Peer /*sender*/, const ClearToSend& clear_to_send, Bytes /*data*/) {
  Send& send = Send::of(clear_to_send.send);
  send.note_match();
  send.keep_held();
  clear_to_send.ticket != 0 ? send.send_bulk(clear_to_send) : send.stream(clear_to_send.receive, clear_to_send.bytes);
}

}  // namespace strictmpi
