// For each kind of choice, the other outcomes that the standard's rules allow, and the events that each needs. See
// analysed_run.h.

#include <algorithm>

#include "exploration/analysed_run.h"

namespace strictmpi::exploration {
namespace {

using Sort = Alternative::Sort;

// How far to look ahead, in a rank's choices or an origin's accesses.
constexpr std::size_t kLookAhead = 256;

Values values_of(std::span<const protocol::Choice> outcome) {
  Values values;
  for (const protocol::Choice& choice : outcome) values.push_back(choice.value);
  return values;
}

// Accesses that are not in the trace in full count as conflicting.
bool do_conflict(const TraceEvent& one, const TraceEvent& other) {
  const bool overlap =
      Count{one.source} < Count{other.source} + other.tag && Count{other.source} < Count{one.source} + one.tag;
  return overlap && (one.detail == 0 || one.detail != other.detail);
}

// Whether two threads' sends, or receives and probes, compete for one place in the order of messages.
bool do_compete(const TraceEvent& one, const TraceEvent& other) {
  if (one.type != other.type || one.key != other.key) return false;
  if (one.type == TraceEvent::Type::kSend) return one.peer == other.peer;
  const bool have_same_source = one.source == other.source || one.source == kAnySource || other.source == kAnySource;
  const bool have_same_tag = one.tag == other.tag || one.tag == kAnyTag || other.tag == kAnyTag;
  return one.type == TraceEvent::Type::kPost && have_same_source && have_same_tag &&
         !(one.is_special && other.is_special);
}

// Returns the event that a thread has had its turn for.
const TraceEvent* event_of_turn(std::span<const TraceEvent> events, int turn) {
  const std::span rest = events.subspan(turn + 1).first(std::min(kLookAhead, events.size() - turn - 1));
  const auto found = std::ranges::find_if(rest, [&](const TraceEvent& event) {
    return event.rank == events[turn].rank && event.type != TraceEvent::Type::kChoice;
  });
  return found == rest.end() ? nullptr : &*found;
}

}  // namespace

// From each source, a receive can take only the first message that no receive posted before it has taken.
void AnalysedRun::add_messages(std::size_t choice, std::vector<Alternative>& alternatives) const {
  const Operation& operation = graph_.operations[graph_.choices[choice].operation];
  if (operation.receive == kNone) return;
  const Receive& receive = graph_.receives[operation.receive];
  if (operation.cancelled != kMissing)
    alternatives.push_back({choice, {protocol::kCancelled}, Sort::kOtherOutcome, {{operation.cancelled}}});

  MessageKey key = receive.wanted;
  key.source = kAnySource;
  const auto sources = graph_.sources.find(key);
  if (sources == graph_.sources.end()) return;
  for (const int source : sources->second) {
    if (receive.wanted.source != kAnySource && receive.wanted.source != source) continue;
    key.source = source;
    const EventGraph::Queue& queue = graph_.queues.at(key);
    const auto position = std::ranges::lower_bound(queue.taken_by, receive.posted) - queue.taken_by.begin();
    if (position == std::ssize(queue.messages)) continue;
    const Message& message = graph_.messages[queue.messages[position]];

    Causes needs{{message.sent}};
    if (position > 0) needs.push_back({graph_.receives[graph_.messages[queue.messages[position - 1]].receive].ended});
    for (const int any_source : {source, kAnySource}) {
      for (const int any_tag : {message.address.tag, kAnyTag}) {
        const Receive* earlier =
            graph_.receive_before({key.destination, key.context, any_source, any_tag}, receive.posted);
        if (earlier != nullptr) needs.push_back({earlier->ended});
      }
    }
    const bool is_of_later_phase = message.receive == kNone || graph_.receives[message.receive].phase != receive.phase;
    alternatives.push_back(
        {choice, {source}, is_of_later_phase ? Sort::kMessageOfLaterPhase : Sort::kOtherOutcome, needs});
  }
}

Causes AnalysedRun::needs_of(const Candidate& candidate) const {
  const Operation& operation = graph_.operations[candidate.operation];
  const bool lacks_message = operation.receive != kNone && graph_.receives[operation.receive].ended == kMissing;
  const Message* message = operation.message != kNone ? &graph_.messages[operation.message] : nullptr;
  const bool lacks_receive =
      message != nullptr && message->is_synchronous && message->receive == kNone && !message->is_cancelled;
  return lacks_message || lacks_receive ? Causes{{kMissing}} : operation.enablers;
}

std::span<const Candidate> AnalysedRun::candidates_of(std::size_t choice) const {
  const ChoiceEvent& event = graph_.choices[choice];
  return std::span(graph_.candidates).subspan(event.candidates_begin, event.candidates_end - event.candidates_begin);
}

// Any set of requests can be reached by adding or removing one at a time. Single requests are tried directly too.
void AnalysedRun::add_requests(std::size_t choice, std::vector<Alternative>& alternatives) const {
  const std::span<const Candidate> candidates = candidates_of(choice);
  const protocol::Choice& first = outcome_of(choice).front();
  if (first.point.kind == protocol::ChoiceKind::kTest) {
    Alternative& success = alternatives.emplace_back(Alternative{choice, {protocol::kSucceeded}});
    for (const Candidate& candidate : candidates)
      std::ranges::copy(needs_of(candidate), std::back_inserter(success.needs));
    return;
  }
  for (const Candidate& candidate : candidates)
    alternatives.push_back({choice, {candidate.index}, Sort::kOtherOutcome, needs_of(candidate)});
  if (first.point.kind != protocol::ChoiceKind::kSome || first.is_failure() || candidates.size() > kLookAhead) return;
  for (const Candidate& candidate : candidates) {
    Values values = values_of(outcome_of(choice));
    const auto position = std::ranges::lower_bound(values, candidate.index);
    const bool is_removed = position != values.end() && *position == candidate.index;
    is_removed ? values.erase(position) : values.insert(position, candidate.index);
    if (values.size() > 1)
      alternatives.push_back({choice, values, Sort::kOtherOutcome, is_removed ? Causes() : needs_of(candidate)});
  }
}

// Another origin's next access may go first if that, or one that follows it, conflicts with this one. So may the access
// that has come next, since the conflicting one can be waiting for it.
void AnalysedRun::add_origins(std::size_t choice, std::vector<Alternative>& alternatives) const {
  if (graph_.choices[choice].access == kNone) return;
  const Access& own = graph_.accesses[graph_.choices[choice].access];
  auto application_of = [this](int index) { return graph_.accesses[index].applied; };
  auto conflicts = [&](int index) { return do_conflict(own.issue, graph_.accesses[index].issue); };
  auto add = [&](const Access& first, Node conflict) {
    alternatives.push_back({choice, {first.issue.rank}, Sort::kOtherOutcome, {{first.issued}}, conflict});
  };
  const Access* earliest = nullptr;
  std::vector<Node> conflicts_of_all;
  for (const auto& [origin, issued] : graph_.accesses_by_target.at(own.issue.key)) {
    const auto next = std::ranges::lower_bound(issued, own.applied, {}, application_of);
    if (origin == own.issue.rank || next == issued.end()) continue;
    const Access& first = graph_.accesses[*next];
    if (earliest == nullptr || first.applied < earliest->applied) earliest = &first;
    const std::span rest(next, std::min<std::size_t>(issued.end() - next, kLookAhead));
    const auto conflicting = std::ranges::find_if(rest, conflicts);
    if (conflicting == rest.end()) continue;
    add(first, graph_.accesses[*conflicting].issued);
    conflicts_of_all.push_back(graph_.accesses[*conflicting].issued);
  }
  for (const Node conflict : conflicts_of_all) add(*earliest, conflict);
}

// Another thread may go first if its next call competes with this one. Whether the program lets it is found by trying.
void AnalysedRun::add_threads(std::size_t choice, std::vector<Alternative>& alternatives) const {
  const ChoiceEvent& own = graph_.choices[choice];
  const TraceEvent* own_event = event_of_turn(log_->events, own.event);
  std::vector<int> seen{outcome_of(choice).front().value};
  for (std::size_t later = choice + 1; own_event != nullptr && later < std::min(choices(), choice + kLookAhead);
       ++later) {
    const std::span<const protocol::Choice> turn = outcome_of(later);
    const bool is_turn = graph_.choices[later].rank == own.rank && !turn.empty() &&
                         turn.front().point.kind == protocol::ChoiceKind::kTurn;
    if (!is_turn || std::ranges::count(seen, turn.front().value) > 0) continue;
    seen.push_back(turn.front().value);
    const TraceEvent* event = event_of_turn(log_->events, graph_.choices[later].event);
    if (event != nullptr && do_compete(*own_event, *event))
      alternatives.push_back({.choice = choice, .values = {turn.front().value}, .keeps_only_past = true});
  }
}

// For a call that has succeeded. A test of all its requests needs one that is unknown, and other tests need all to be.
bool AnalysedRun::could_fail(std::size_t choice) const {
  const protocol::Choice& first = outcome_of(choice).front();
  const std::span<const Candidate> candidates = candidates_of(choice);
  auto is_known = [](const Candidate& candidate) { return candidate.is_known; };
  auto is_known_outcome = [&](const Candidate& candidate) {
    return candidate.is_known && candidate.index == first.value;
  };
  if (first.point.kind == protocol::ChoiceKind::kTest)
    return candidates.empty() || !std::ranges::all_of(candidates, is_known);
  return is_poll(first.point) && std::ranges::none_of(candidates, is_known_outcome);
}

// Returns whether a poll that has failed has this outcome at a later attempt, with nothing done in between.
bool AnalysedRun::succeeds_later_with(std::size_t choice, const Values& values) const {
  const ChoiceEvent& event = graph_.choices[choice];
  const std::span log = std::span(log_->recording.by_rank[event.rank]).subspan(event.first_choice);
  const auto success = std::ranges::find_if(
      log.first(std::min(log.size(), kLookAhead)),
      [&](const protocol::Choice& each) { return each.point == log.front().point && !each.is_failure(); });
  const std::span rest(success, log.end());
  return !rest.empty() && rest.front().point == log.front().point &&
         values_of(rest.first(length_of_first(rest))) == values;
}

std::vector<Alternative> AnalysedRun::alternatives_of(std::size_t choice) const {
  const std::span<const protocol::Choice> outcome = outcome_of(choice);
  // Repeated failures of a poll are one choice.
  if (outcome.empty() || (outcome.front().is_failure() && outcome.front().failures > 1)) return {};
  const protocol::Choice& first = outcome.front();
  std::vector<Alternative> alternatives;
  switch (first.point.kind) {
    using enum protocol::ChoiceKind;
    case kReceive:
    case kProbe:
      add_messages(choice, alternatives);
      break;
    case kAny:
    case kSome:
    case kTest:
      add_requests(choice, alternatives);
      break;
    case kCancel: {
      const int other = first.value == protocol::kCancelled ? protocol::kSucceeded : protocol::kCancelled;
      const Node cancelled = graph_.operations[graph_.choices[choice].operation].cancelled;
      const int message = graph_.operations[graph_.choices[choice].operation].message;
      if (message != kNone && cancelled != kMissing)
        alternatives.push_back({.choice = choice, .values = {other}, .keeps_only_past = true});
      break;
    }
    case kAccess:
      add_origins(choice, alternatives);
      break;
    case kTurn:
      add_threads(choice, alternatives);
      break;
  }
  std::erase_if(alternatives, [own = values_of(outcome)](const Alternative& each) { return each.values == own; });
  for (Alternative& each : alternatives) {
    if (first.is_failure() && succeeds_later_with(choice, each.values)) each.sort = Sort::kOnlyEarlier;
  }
  if (!first.is_failure() && could_fail(choice))
    alternatives.push_back({choice, {protocol::kNotYet}, first.failures == 0 ? Sort::kNotYet : Sort::kOnlyLater});
  return alternatives;
}

}  // namespace strictmpi::exploration
