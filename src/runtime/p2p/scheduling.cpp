// Sends and receives under a scheduler, which records their matches or prescribes them. queues.h tells how messages are
// delayed for that.

#include "runtime/p2p/receive_request.h"
#include "runtime/p2p/send_request.h"
#include "runtime/progress/engine.h"
#include "runtime/scheduler/scheduler.h"

namespace strictmpi {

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

ChoicePoint Receive::choice_point() const {
  return operation().point(ChoiceKind::kReceive, signature_of(comm(), key));
}

void Receive::note_source(int source) {
  scheduler().note(choice_point(), {&source, 1}, made().site, operation());
}

[[gnu::noinline]] void Receive::post_as_scheduled() {
  if (!is_programs_receive_) return post(key);
  has_noted_cancellation_ = false;
  const Decision decision = scheduler().is_following() ? scheduler().decide(choice_point()) : Decision();
  only_source = decision.is_forced() ? decision.values.front() : kAnySource;
  queues().has_delayed |= decision.is_forced();
  if (is_tracing()) scheduler().trace(message_event(EventType::kPost, operation(), key));
  post({key.context, decision.is_forced() ? only_source : key.source, key.tag});
}

[[gnu::noinline]] void Receive::note_match(const MatchKey& message) {
  if (channel_of(key.context) == Channel::kCollective) return;
  if (channel_of(key.context) != Channel::kProgram) return trace_order(EventType::kAwait, key.context, operation());
  if (!is_programs_receive_) return;
  if (is_tracing()) scheduler().trace(message_event(EventType::kMatch, operation(), message));
  if (is_wildcard_) note_source(message.source);
}

void Receive::await_planned_message() {
  auto is_settled = [this] { return !is_posted() || only_source < 0 || !scheduler().is_following(); };
  engine().wait_until(is_settled);
  trace_order(EventType::kCancel, 0, operation());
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

}  // namespace strictmpi
