#include "exploration/analysed_run.h"

#include <algorithm>

#include "runtime/base/hash.h"

namespace strictmpi::exploration {

using protocol::Choice;
using protocol::ChoiceKind;

// Only MPI_Waitsome logs several choices in one call.
std::size_t length_of_first(std::span<const Choice> choices) {
  if (choices.front().is_failure()) return 1;
  auto is_other = [&](const Choice& choice) { return choice.point != choices.front().point; };
  return std::ranges::find_if(choices, is_other) - choices.begin();
}

Digest digest_of(int rank, std::span<const Choice> choices) {
  const auto& [point, failures, value] = choices.front();
  const bool is_retry = !choices.front().is_failure() && failures > 0;
  Digest digest = hash_of(rank, point.position, point.signature, point.stream, point.kind, is_retry);
  for (const Choice& choice : choices) digest = hash_of(digest, choice.value);
  return digest;
}

std::vector<Digest> digests_of(const monitor::Recording& recording) {
  std::vector<Digest> digests;
  for (int rank = 0; rank < std::ssize(recording.by_rank); ++rank) {
    for (std::span<const Choice> rest = recording.by_rank[rank]; !rest.empty();
         rest = rest.subspan(length_of_first(rest)))
      digests.push_back(digest_of(rank, rest.first(length_of_first(rest))));
  }
  std::ranges::sort(digests);
  digests.erase(std::unique(digests.begin(), digests.end()), digests.end());
  return digests;
}

AnalysedRun::AnalysedRun(std::shared_ptr<const monitor::RunLog> log) : log_(std::move(log)), graph_(log_->events) {}

std::span<const Choice> AnalysedRun::outcome_of(std::size_t choice) const {
  const ChoiceEvent& event = graph_.choices[choice];
  const std::vector<protocol::Choices>& by_rank = log_->recording.by_rank;
  if (event.rank >= std::ssize(by_rank) || event.first_choice + event.choices > std::ssize(by_rank[event.rank]))
    return {};
  return std::span(by_rank[event.rank]).subspan(event.first_choice, event.choices);
}

Node AnalysedRun::node_of(std::size_t choice) const {
  const ChoiceEvent& event = graph_.choices[choice];
  if (event.access != kNone) return graph_.accesses[event.access].applied;
  if (event.operation == kNone) return event.node;
  const Operation& operation = graph_.operations[event.operation];
  const std::span<const Choice> outcome = outcome_of(choice);
  if (!outcome.empty() && outcome.front().point.kind == ChoiceKind::kCancel)
    return operation.message != kNone ? graph_.messages[operation.message].sent : event.node;
  if (operation.receive == kNone) return event.node;
  const Receive& receive = graph_.receives[operation.receive];
  return receive.ended != kMissing ? receive.ended : receive.posted;
}

std::pair<int, StackId> AnalysedRun::site_of(std::size_t choice) const {
  const ChoiceEvent& event = graph_.choices[choice];
  if (event.access == kNone) return {event.rank, event.site};
  return {graph_.accesses[event.access].issue.rank, graph_.accesses[event.access].site};
}

static unsigned edge_kinds_if(bool collectives_synchronize) {
  return kCertainEdges | kArrivalEdges | (collectives_synchronize ? kSynchronizationEdges : 0);
}

void AnalysedRun::begin_effects_of(Node cause, unsigned edge_kinds) {
  if (cause == cause_ && edge_kinds == edge_kinds_) return;
  cause_ = cause;
  edge_kinds_ = edge_kinds;
  is_effect_.assign(1, true);
  first_effect_in_rank_.assign(graph_.ranks, kMissing);
  if (cause != kMissing && graph_.rank_of[cause] != kNone) first_effect_in_rank_[graph_.rank_of[cause]] = cause;
}

// All of a rank's calls from its first effect on are effects, so the search can mostly stop long before the node.
bool AnalysedRun::is_effect(Node node) {
  if (node == kMissing || node < cause_) return node == kMissing;
  const int rank = graph_.rank_of[node];
  for (auto next = static_cast<Node>(cause_ + is_effect_.size()); next <= node; ++next, ++steps_) {
    if (rank != kNone && first_effect_in_rank_[rank] <= node) return true;
    const bool is_caused = std::ranges::any_of(graph_.causes_of(next), [this](Cause cause) {
      return cause.node >= cause_ && is_effect_[cause.node - cause_] && (cause.kind & edge_kinds_) != 0;
    });
    is_effect_.push_back(is_caused);
    const int own_rank = graph_.rank_of[next];
    if (is_caused && own_rank != kNone)
      first_effect_in_rank_[own_rank] = std::min(first_effect_in_rank_[own_rank], next);
  }
  return is_effect_[node - cause_];
}

bool AnalysedRun::is_open(const Alternative& alternative, bool collectives_synchronize) {
  const unsigned edge_kinds = edge_kinds_if(collectives_synchronize);
  if (alternative.conflict) {
    begin_effects_of(node_of(alternative.choice), edge_kinds & ~kArrivalEdges);
    if (is_effect(*alternative.conflict)) return false;
  }
  begin_effects_of(node_of(alternative.choice), edge_kinds);
  return std::ranges::none_of(alternative.needs,
                              [&](Cause need) { return (need.kind & edge_kinds) != 0 && is_effect(need.node); });
}

protocol::Choices AnalysedRun::changed_outcome(const Alternative& alternative) const {
  const Choice& old = outcome_of(alternative.choice).front();
  // The log lets the loop's other polls fail up to twice as often as they did, and this one has to outlast them.
  const std::uint32_t longer = 4 * std::min(old.failures, 1U << 28);
  if (alternative.values.front() == protocol::kNotYet)
    return {{old.point, std::max(longer, protocol::kFailForAWhile), protocol::kNotYet}};
  protocol::Choices changed;
  for (const int value : alternative.values) changed.push_back({old.point, old.is_failure() ? 0 : old.failures, value});
  return changed;
}

monitor::Recording AnalysedRun::plan_for(const Alternative& alternative, bool collectives_synchronize) {
  const Node changed = node_of(alternative.choice);
  begin_effects_of(changed, edge_kinds_if(collectives_synchronize));
  monitor::Recording plan{
      log_->recording.ranks, {.collectives_leave_early = !collectives_synchronize}, log_->recording.duration};
  for (std::size_t choice = 0; choice < choices(); ++choice, ++steps_) {
    const Node node = node_of(choice);
    const bool is_dropped = alternative.keeps_only_past ? node >= changed : is_effect(node);
    if (!is_dropped) std::ranges::copy(outcome_of(choice), std::back_inserter(plan.of(graph_.choices[choice].rank)));
  }
  std::ranges::copy(changed_outcome(alternative), std::back_inserter(plan.of(graph_.choices[alternative.choice].rank)));
  return plan;
}

}  // namespace strictmpi::exploration
