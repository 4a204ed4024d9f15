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

class Transfer;

// The request of a send. Each run that needs a reply has a Transfer.
class Send final : public Request {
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

  Outcome start_and_wait() override;
  void await() override;
  bool has_standard_send() const override { return is_held(); }
  void cancel() override;
  bool is_local() const override { return route_.rank == kProcNull; }
  bool can_be_repeated() const override { return !copy_; }
  void abandon() override;
  void list_edges(WaitForEdges& edges) const override;
  void charge_flow_control();
  void keep(Copy copy) { copy_ = std::make_unique<Copy>(std::move(copy)); }

 private:
  friend class Transfer;

  void begin() override;
  bool is_held() const { return mode_ == SendMode::kStandard || mode_ == SendMode::kReady; }

  bool is_eager() const { return bytes_ <= kEagerBytes; }
  void send_eager(Cookie transfer, Stamp stamp) const;
  ChoicePoint cancellation_point() const {
    return operation().point(ChoiceKind::kCancel, hash_of(route_.rank, route_.tag));
  }
  void begin_as_scheduled();
  void note_cancellation(bool was_cancelled);

  const SendMode mode_;
  const Buffer data_;
  const Count bytes_;
  const Route route_;
  const Peer peer_;
  const MatchKey key_;
  // `copy_` is null if the data is sent from the program's own buffer.
  std::unique_ptr<Copy> copy_;
  // The current run's transfer, or null once the run has completed.
  Transfer* transfer_ = nullptr;
  // What the scheduler wants of a cancellation, if anything.
  std::optional<int> planned_cancellation_;
  // The scheduler has yet to be told how a cancellation ends.
  bool is_cancelling_ = false;
  bool is_deferred_ = false;
};

void Send::send_eager(Cookie transfer, Stamp stamp) const {
  engine().outbox().send(peer_, EagerMessage{{key_, transfer, stamp}}, bytes_,
                         [this](std::byte* to) { data_.pack(0, bytes_, to); });
}

// One message in flight, from its envelope to the receiver's final reply. The transfer's address is its cookie in
// packets. A transfer deletes itself in finish(), and so outlasts the run of a send that is released.
class Transfer final : public HeldSend, public Pooled {
 public:
  explicit Transfer(Send& send) : send_(send), peer_(send.peer_) { all.push_back(*this, links_of); }

  ~Transfer() override { all.erase(*this, links_of); }

  static std::vector<UnmatchedSend> unmatched() {
    std::vector<UnmatchedSend> sends;
    for (Transfer* each = all.front(); each != nullptr; each = each->links_.next) {
      const Send& send = *each->send_;
      const bool is_listed = send.mode_ != SendMode::kInternal && !each->is_matched_ && !each->is_reported_lost_;
      if (is_listed) sends.push_back({send.made(), send.route_, each->bytes(), each->is_reported_lost_});
    }
    return sends;
  }

  static Transfer& of(Cookie cookie) { return *pointer_to<Transfer>(cookie & ~kCookieBits); }
  Cookie cookie() const {
    return address_of(this) | (send_->mode_ == SendMode::kSynchronous ? kSynchronousBit : 0) |
           (send_->planned_cancellation_ == protocol::kCancelled ? kWithheldBit : 0) |
           (send_->is_deferred_ ? kDeferredBit : 0);
  }

  bool is_matched() const { return is_matched_; }

  // Counts the message towards flow control, since the program will not wait for it.
  void charge_flow_control() { credit_.charge(send_->is_eager() || send_->copy_ ? bytes() : 0); }

  // The layout that the checks compare with the receiver's.
  const Layout& described() const {
    if (packed_types_ != nullptr) return *packed_types_;
    return send_->copy_ ? *send_->copy_->described : *send_->data_.layout;
  }

  // A persistent send's buffer can be packed anew while the transfer of an earlier start still exists.
  STRICTMPI_RARE void note_packed_types() { packed_types_ = observer().packed_types(data(), send_->made().site.stack); }

  void send_envelope(Stamp stamp) {
    send_->is_eager() ? send_->send_eager(cookie(), stamp) : request_rendezvous(stamp);
  }

  [[gnu::noinline]] void request_rendezvous(Stamp stamp) {
    const Envelope envelope{send_->key_, cookie(), stamp};
    const DataLocation location{data().is_contiguous() ? data().start() : 0, address_of(&withdrawn_)};
    engine().outbox().send(peer_, RendezvousRequest{envelope, bytes()}, sizeof location,
                           [&](std::byte* to) { std::memcpy(to, &location, sizeof location); });
  }

  void send_mismatch_details(Cookie receive) const {
    send_fragmented(peer_, DetailsReply{receive}, observer().mismatch_details(send_->made(), described()));
  }

  // Answers a ClearToSend with Data packets.
  void stream(Cookie receive, Count bytes) {
    engine().outbox().stream(peer_, [this, receive, bytes, offset = Count{0}]() mutable {
      const BufferAccessScope moving(send_->made());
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

  // Answers a ClearToSend that has a ticket, with a transfer from buffer to buffer.
  void send_bulk(const ClearToSend& clear_to_send) {
    engine().outbox().stream(peer_, [this, clear_to_send, is_bulk_sent = false]() mutable {
      const BufferAccessScope moving(send_->made());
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

  // Handles the clocks that the receiver's reply carries, which are those of the receive's posting.
  void note_match() {
    is_matched_ = true;
    // Only a synchronous send promises that the posting of its receive happens before its completion.
    if (send_->mode_ == SendMode::kSynchronous) send_->completion_clock_ = clock_from(peer_);
    if (release_ || are_releases_in_use) note_receivers_releases();
  }

  void finish(bool was_cancelled) {
    if (send_->transfer_ == this) send_->outcome_.status.is_cancelled = was_cancelled;
    complete_send();
    delete this;
  }

 private:
  static ListLinks<Transfer>& links_of(Transfer& transfer) { return transfer.links_; }

  const Buffer& data() const { return copy_ ? copy_->buffer : send_->data_; }
  Count bytes() const override { return send_->bytes_; }

  void release() override {
    ++counters.sends_released;
    if (!send_->is_eager()) {
      const BufferAccessScope moving(send_->made());
      copy_ = std::make_unique<OwnedBuffer>(OwnedBuffer::packed_copy_of(data()));
      withdrawn_ = 1;
    }
    if (is_blocking_point()) {
      release_ = add_dependency({});
      release_->is_released = release_->is_unmatched = true;
    }
    complete_send();
  }

  bool is_blocking_point() const {
    return send_->mode_ != SendMode::kInternal && is_in_own_job(peer_) && !(send_->is_held() && may_be_relied_on());
  }

  STRICTMPI_RARE Ref<Dependency> add_dependency(const VectorClock& after) {
    const EdgeKind kind = send_->is_held() ? EdgeKind::kReceiveOrBuffer : EdgeKind::kReceive;
    const Route& route = send_->route_;
    return send_->dependencies_.emplace_back(make_ref<Dependency>(
        kind, RankSet{static_cast<int>(peer_.index)}, route.context(), route.tag, send_->made().site, after));
  }

  [[gnu::noinline]] void note_receivers_releases() {
    const VectorClock after = releases_from(peer_);
    if (release_) return log_late_match(*release_, after);
    if (send_->transfer_ == this && has_new_releases(after) && is_blocking_point()) add_dependency(after);
  }

  void complete_send() {
    if (send_->transfer_ != this) return;
    send_->transfer_ = nullptr;
    if (send_->is_cancelling_) send_->note_cancellation(send_->outcome_.status.is_cancelled);
    send_->complete();
  }

  static inline IntrusiveList<Transfer> all;

  const Ref<Send> send_;
  const Peer peer_;
  // A copy of the data, which exists only once a rendezvous send has been released.
  std::unique_ptr<OwnedBuffer> copy_;
  // The dependency of a released send, which the receiver's reply completes.
  Ref<Dependency> release_;
  const Layout* packed_types_ = nullptr;
  FlowControlCredit credit_;
  // The receiver reads this word; see DataLocation::withdrawn.
  std::atomic<Word> withdrawn_ = 0;
  bool is_matched_ = false;
  bool is_reported_lost_ = false;
  ListLinks<Transfer> links_;
};

STRICTMPI_HOT void Send::begin() {
  outcome_.status.subject = Status::kSend;
  if (route_.rank == kProcNull) return complete();

  const bool is_ready = mode_ == SendMode::kReady;
  if (is_ready) observer().ready_send_starting();
  if (is_scheduling()) begin_as_scheduled();
  if (route_.channel != Channel::kCollective) {
    VectorClock clock = share_clock();
    if (copy_ && copy_->reception.has_happened()) clock.add(copy_->reception);
    piggyback_clock(peer_, clock);
    piggyback_releases(peer_, log_position().releases);
  }
  const bool is_internal = mode_ == SendMode::kInternal;
  if (is_internal && is_eager()) {
    send_eager(0, 0);
    return complete();
  }

  auto transfer = std::make_unique<Transfer>(*this);
  if (Observer::knows_packed_types && !is_internal) transfer->note_packed_types();
  transfer->send_envelope(is_internal ? 0 : observer().stamp(transfer->described(), made().site.stack, is_ready));
  transfer_ = transfer.release();
  if (is_internal) return;
  call_history.add(number_message(peer_, true));
  ++counters.messages_sent;
  counters.bytes_sent += bytes_;
  // The receiver has to take a ready send at once, to check whether its receive is already posted.
  if (is_ready) engine().transport().wake_slow_peers(WakeUpScope::kAll);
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

STRICTMPI_RARE void Send::note_cancellation(bool was_cancelled) {
  is_cancelling_ = false;
  const int outcome = was_cancelled ? protocol::kCancelled : protocol::kSucceeded;
  if (was_cancelled) trace_order(EventType::kCancelled, 0, operation());
  scheduler().note(cancellation_point(), {&outcome, 1}, made().site, operation());
}

void Send::list_edges(WaitForEdges& edges) const {
  if (transfer_->is_matched() || (is_held() && transfer_->can_be_released())) return;
  const EdgeKind kind = is_held() && !transfer_->may_be_buffered() ? EdgeKind::kReceiveOrBuffer : EdgeKind::kReceive;
  edges.push_back({kind, &route_.comm, RankRange::only(route_.rank), route_.tag, {}, &made(), route_.channel});
}

// The first run waits, since a receiver that finds a mismatch has to ask the sender, who could have crashed by then.
STRICTMPI_HOT Outcome Send::start_and_wait() {
  if (!is_local()) engine().transport().prefetch_room(peer_);
  is_deferred_ = has_run() && mode_ == SendMode::kStandard && is_eager() && !is_local() && begin_deferred_send(peer_);
  start();
  if (!is_deferred_) return wait_for(*this);
  add_reference();
  deferred_send = {this, peer_, address_of(transfer_)};
  return {kEmptyStatus};
}

STRICTMPI_HOT void Send::await() {
  if (transfer_ != nullptr && is_held()) transfer_->await();
}

void Send::abandon() {
  charge_flow_control();
  Request::abandon();
}

void Send::charge_flow_control() {
  if (transfer_ != nullptr) transfer_->charge_flow_control();
}

void Send::cancel() {
  if (is_scheduling() && route_.channel == Channel::kProgram && route_.rank != kProcNull && !is_cancelling_) {
    if (planned_cancellation_ == protocol::kSucceeded)
      engine().wait_until([this] { return transfer_ == nullptr || !scheduler().is_following(); });
    trace_order(EventType::kCancel, 0, operation());
    is_cancelling_ = true;
    if (transfer_ == nullptr) note_cancellation(false);
  }
  if (transfer_ == nullptr) return;
  engine().outbox().send(peer_, Cancel{key_, transfer_->cookie()});
  transfer_->keep_held();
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

void finish_received_transfer(Cookie transfer) {
  Transfer::of(transfer).finish(false);
}

void charge_flow_control(Request& send) {
  static_cast<Send&>(send).charge_flow_control();
}

std::vector<UnmatchedSend> unmatched_sends() {
  return Transfer::unmatched();
}

void on_packet(Peer /*sender*/, const DetailsRequest& request, Bytes /*data*/) {
  Transfer::of(request.transfer).send_mismatch_details(request.receive);
}

STRICTMPI_HOT void on_packet(Peer /*sender*/, const SendReply& reply, Bytes data) {
  for (std::size_t offset = 0; offset < data.size(); offset += sizeof(Cookie)) {
    Transfer& transfer = Transfer::of(load<Cookie>(&data[offset]));
    if (reply.result == SendReply::Result::kProbed) {
      // A wait after a cancel must not depend on the receiver.
      transfer.try_release();
    } else {
      transfer.note_match();
      transfer.finish(reply.result == SendReply::Result::kCancelled);
    }
  }
}

void on_packet(Peer /*sender*/, const ClearToSend& clear_to_send, Bytes /*data*/) {
  Transfer& transfer = Transfer::of(clear_to_send.transfer);
  transfer.note_match();
  transfer.keep_held();
  clear_to_send.ticket != 0 ? transfer.send_bulk(clear_to_send)
                            : transfer.stream(clear_to_send.receive, clear_to_send.bytes);
}

}  // namespace strictmpi
