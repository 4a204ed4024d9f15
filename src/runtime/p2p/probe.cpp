#include "runtime/p2p/probe.h"

#include "runtime/buffering/free_choices.h"
#include "runtime/p2p/queues.h"
#include "runtime/progress/engine.h"
#include "runtime/scheduler/scheduler.h"

namespace strictmpi {
namespace {

auto edges_of_probe(const Route& route) {
  return [&route] { return Alternatives{{edge_for(route.comm, key_of(route), nullptr)}}; };
}

Probe reveal(UnexpectedMessage& message, const Route& route, Probing probing, Blocking blocking) {
  const MatchKey& key = message.key;
  learn(message.senders_clock);
  if (queues().wildcards > 0) learn(observer().message_probed(key_of(route), key, queues().wildcards));
  note_matched_message({key.context, key.source, key.tag});
  if (has_new_releases(message.senders_releases)) {
    log_blocking_point({depend_on_message(message.sender, key, message.senders_releases, key_of(route),
                                          log_position().points, current_call().site)},
                       blocking);
  }
  message.was_probed = true;
  message.wildcards_before = queues().wildcards;
  Probe found{{key.source, key.tag, message.bytes}};
  if (probing == Probing::kTake) found.message = make_ref<Message>(queues().take(message), route.comm);
  return found;
}

void note_probe(const ChoicePoint& point, const MatchKey& wanted, Probing probing, const UnexpectedMessage* found) {
  if (found == nullptr && scheduler().has_failed_before(point)) return scheduler().note(point, {}, current_call().site);
  const OperationId operation = scheduler().end_probe(found != nullptr);
  const bool takes_nothing = probing == Probing::kLook || found == nullptr;
  if (is_tracing()) scheduler().trace(message_event(EventType::kPost, operation, wanted, takes_nothing));
  if (found == nullptr) return scheduler().note(point, {}, current_call().site, operation);
  if (is_tracing()) scheduler().trace(message_event(EventType::kMatch, operation, found->key));
  scheduler().note(point, {&found->key.source, 1}, current_call().site, operation);
  trace_order(EventType::kComplete, 0, operation);
}

bool has_seen_match(const MatchKey& wanted) {
  UnexpectedEntry* each = queues().unexpected.find(wanted);
  while (each != nullptr && !static_cast<UnexpectedMessage*>(each)->was_probed)
    each = queues().unexpected.next(*each, wanted);
  return each != nullptr;
}

STRICTMPI_RARE UnexpectedMessage* find_as_scheduled(const Route& route, Probing probing, bool is_poll) {
  const MatchKey wanted = key_of(route);
  const ChoicePoint point =
      scheduler().next_point(ChoiceKind::kProbe, signature_of(route.comm, wanted) << 1 | (is_poll ? 1 : 0));
  // A message that the program has seen does not vanish again.
  const bool may_fail = is_poll && scheduler().is_following() && !has_seen_match(wanted);
  const Decision decision = scheduler().decide(point, may_fail);

  UnexpectedMessage* found = nullptr;
  auto has_found = [&] {
    const bool is_forced = decision.is_forced() && scheduler().is_following();
    found = queues().find({wanted.context, is_forced ? decision.values.front() : wanted.source, wanted.tag});
    if (found != nullptr && !scheduler().has_turn()) found = nullptr;
    return found != nullptr;
  };
  auto may_return = [&] { return has_found() || (is_poll && !(decision.is_forced() && scheduler().is_following())); };
  if (!decision.must_fail) {
    engine().wait_until(may_return, edges_of_probe(route));
    if (is_poll) engine().poll(has_found, edges_of_probe(route));
  }
  note_probe(point, wanted, probing, found);
  return found;
}

}  // namespace

Probe probe(const Route& route, Probing probing) {
  if (route.rank == kProcNull) return {kProcNullStatus, message_no_proc()};
  const bool is_scheduled = is_scheduling() && route.channel == Channel::kProgram;
  UnexpectedMessage* found = is_scheduled ? find_as_scheduled(route, probing, false) : nullptr;
  auto has_found = [&] { return (found = queues().find(key_of(route))) != nullptr; };
  if (!is_scheduled) engine().wait_until(has_found, edges_of_probe(route));
  return reveal(*found, route, probing, Blocking::kCertain);
}

std::optional<Probe> try_probe(const Route& route, Probing probing) {
  if (route.rank == kProcNull) return Probe{kProcNullStatus, message_no_proc()};
  UnexpectedMessage* found = is_scheduling() ? find_as_scheduled(route, probing, true) : nullptr;
  auto has_found = [&] { return (found = queues().find(key_of(route))) != nullptr; };
  if (!is_scheduling()) engine().poll(has_found, edges_of_probe(route));
  if (found == nullptr) return std::nullopt;
  engine().note_successful_poll();
  return reveal(*found, route, probing, Blocking::kOptional);
}

}  // namespace strictmpi
