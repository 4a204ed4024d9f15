// MPI_Cancel of a send or a receive. Whether it succeeds is a free choice, of which the scheduler is told.

#include "runtime/base/hash.h"
#include "runtime/p2p/acknowledgements.h"
#include "runtime/p2p/receive_request.h"
#include "runtime/p2p/send_request.h"
#include "runtime/progress/engine.h"

namespace strictmpi {

ChoicePoint Send::cancellation_point() const {
  return operation().point(ChoiceKind::kCancel, hash_of(route_.rank, route_.tag));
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
  engine().outbox().send(peer_, Cancel{key_, cookie_});
  keep_held();
}

STRICTMPI_RARE void Send::note_cancellation(bool was_cancelled) {
  is_cancelling_ = false;
  const int outcome = was_cancelled ? protocol::kCancelled : protocol::kSucceeded;
  if (was_cancelled) trace_order(EventType::kCancelled, 0, operation());
  scheduler().note(cancellation_point(), {&outcome, 1}, made().site, operation());
}

void on_packet(Peer sender, const Cancel& cancel, Bytes /*data*/) {
  UnexpectedEntry* entry = queues().unexpected.find(cancel.key);
  while (entry != nullptr && static_cast<UnexpectedMessage*>(entry)->envelope.send != cancel.send) {
    entry = queues().unexpected.next(*entry, cancel.key);
  }
  if (entry != nullptr) {
    queues().take(*entry);
    reply(sender, SendReply::Result::kCancelled, {&cancel.send, 1});
    if (queues().has_delayed) match_delayed_messages();
    return;
  }
  for (const UnexpectedMessage* unexpected : probed_messages()) {
    if (unexpected->sender == sender && unexpected->envelope.send == cancel.send)
      reply(sender, SendReply::Result::kProbed, {&cancel.send, 1});
  }
}

void Receive::cancel() {
  // A matched receive has had its choice in the probe.
  const bool is_choice =
      is_scheduling() && is_programs_receive_ && is_active() && !std::exchange(has_noted_cancellation_, true);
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

}  // namespace strictmpi
