#include "runtime/p2p/send.h"

#include "runtime/datatypes/numbers.h"
#include "runtime/p2p/buffered.h"
#include "runtime/p2p/deferred_send.h"
#include "runtime/p2p/numbering.h"
#include "runtime/p2p/send_request.h"
#include "runtime/progress/clock_piggybacking.h"
#include "runtime/progress/engine.h"
#include "runtime/state/counters.h"

namespace strictmpi {

STRICTMPI_HOT void Send::begin() {
  if (unlikely(is_in_flight_)) return begin_with_successor();
  successor_ = nullptr;
  outcome_.status.subject = Status::kSend;
  if (route_.rank == kProcNull) return complete();

  const bool is_ready = mode_ == SendMode::kReady;
  if (is_ready) observer().ready_send_starting();
  if (is_scheduling()) begin_as_scheduled();
  if (route_.channel != Channel::kCollective) {
    VectorClock clock = share_clock_with_ranks();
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
  cookie_ = make_cookie();
  likely(is_eager()) ? send_eager(cookie_) : request_rendezvous();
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

// A buffer can be packed anew between the runs of a send. Otherwise its stamp stays the same.
void Send::take_stamp() {
  if (unlikely(Observer::knows_packed_types)) packed_types_ = observer().packed_types(data_, made().site.stack);
  stamp_ = observer().stamp(described(), made().site.stack, mode_ == SendMode::kReady);
}

void Send::send_eager(Cookie cookie) const {
  engine().outbox().send(peer_, EagerMessage{{key_, cookie, stamp_}}, bytes_,
                         [this](std::byte* to) { data_.pack(0, bytes_, to); });
}

void Send::finish(bool was_cancelled) {
  if ((cookie_ & kReceiptBit) != 0) engine().receipts().forget(receipt_of(cookie_));
  is_in_flight_ = false;
  in_flight.erase(*this, links_of);
  if (unlikely(staged_)) unstage(std::exchange(staged_, {}));
  end_hold();
  credit_.refund();
  if (likely(awaits_reply_)) {
    outcome_.status.is_cancelled = was_cancelled;
    complete_run();
  } else {
    forget_release();
  }
  drop_reference();
}

void Send::complete_run() {
  if (!std::exchange(awaits_reply_, false)) return;
  if (is_cancelling_) note_cancellation(outcome_.status.is_cancelled);
  complete();
}

// The first run waits, since a receiver that finds a mismatch has to ask the sender, who could have crashed by then.
STRICTMPI_HOT Outcome Send::start_and_wait() {
  if (!is_local()) engine().transport().prefetch_room(peer_);
  const bool is_deferred = has_run() && mode_ == SendMode::kStandard && takes_receipts_ && can_defer_send();
  start();
  if (!is_deferred) return wait_for(*this);
  add_reference();
  deferred_send = {.request = this, .receiver = peer_};
  return {kEmptyStatus};
}

STRICTMPI_HOT void Send::await() {
  Send& current = successor_ ? *successor_ : *this;
  if (current.awaits_reply_ && is_held()) current.begin_hold();
}

STRICTMPI_HOT Ref<Request> make_send(SendMode mode, const Buffer& data, const Route& route, bool is_watched) {
  if (mode == SendMode::kBuffered) return make_buffered_send(data, route);
  return allocate_request<Send>(is_watched, mode, data, route);
}

Ref<Request> make_send_of_copy(SendMode mode, const Buffer& data, const Route& route, ClockEpoch reception) {
  OwnedBuffer packed = OwnedBuffer::packed_copy_of(route.rank == kProcNull ? Buffer() : data);
  const auto send = make_ref<Send>(mode, packed.buffer, route);
  const Layout* types = Observer::knows_packed_types ? observer().packed_types(data, send->made().site.stack) : nullptr;
  send->keep({std::move(packed.memory), types != nullptr ? LayoutRef(types) : data.layout, reception});
  return send;
}

}  // namespace strictmpi
