// A run's choices, each with the other outcomes that were open to it.
//
// An outcome was open if nothing that it needs is caused by the choice. The plan for it prescribes the new outcome, and
// keeps all choices that the changed one does not cause. Every legal execution can be reached from any other by such
// steps. search.h takes them.
#pragma once

#include "exploration/event_graph.h"
#include "monitor/choices/job_schedule.h"

namespace strictmpi::exploration {

using Values = absl::InlinedVector<int, 2>;

// Identifies a choice with its outcome, in any run. How often a poll has failed is no part of it.
using Digest = std::uint64_t;
Digest digest_of(int rank, std::span<const protocol::Choice> choices);
// Returns the sorted digests of all choices.
std::vector<Digest> digests_of(const monitor::Recording& recording);
// Returns how many of the first choices belong to one call.
std::size_t length_of_first(std::span<const protocol::Choice> choices);

struct Alternative {
  // Says which alternatives of a call site are alike, so that one of each sort is tried early.
  // The last two change only how often a poll fails. That is no other order, unless the program gives up polling.
  enum class Sort { kOtherOutcome, kMessageOfLaterPhase, kNotYet, kOnlyLater, kOnlyEarlier };

  std::size_t choice;
  Values values;
  Sort sort = Sort::kOtherOutcome;
  // The nodes that the choice must not cause.
  Causes needs = {};
  // The issue of the access that makes the change matter. The choice may cause it by the order of arrival alone.
  std::optional<Node> conflict = std::nullopt;
  // If set, all later events count as caused by the choice.
  bool keeps_only_past = false;
};

class AnalysedRun {
 public:
  explicit AnalysedRun(std::shared_ptr<const monitor::RunLog> log);

  const monitor::RunLog& log() const { return *log_; }
  const EventGraph& graph() const { return graph_; }
  std::size_t choices() const { return graph_.choices.size(); }
  // The result is empty for a choice that the log has lost.
  std::span<const protocol::Choice> outcome_of(std::size_t choice) const;
  Node node_of(std::size_t choice) const;
  // Returns the rank and the site of the call.
  std::pair<int, StackId> site_of(std::size_t choice) const;

  // Returns the outcomes that may have been open. is_open() decides.
  std::vector<Alternative> alternatives_of(std::size_t choice) const;
  bool is_open(const Alternative& alternative, bool collectives_synchronize);
  monitor::Recording plan_for(const Alternative& alternative, bool collectives_synchronize);
  protocol::Choices changed_outcome(const Alternative& alternative) const;

  // The number of nodes that have been looked at, which bounds the time of a search.
  Count steps() const { return steps_; }

 private:
  void add_messages(std::size_t choice, std::vector<Alternative>& alternatives) const;
  void add_requests(std::size_t choice, std::vector<Alternative>& alternatives) const;
  void add_origins(std::size_t choice, std::vector<Alternative>& alternatives) const;
  void add_threads(std::size_t choice, std::vector<Alternative>& alternatives) const;
  Causes needs_of(const Candidate& candidate) const;
  bool could_fail(std::size_t choice) const;
  std::span<const Candidate> candidates_of(std::size_t choice) const;
  bool succeeds_later_with(std::size_t choice, const Values& values) const;

  void begin_effects_of(Node cause, unsigned edge_kinds);
  bool is_effect(Node node);

  std::shared_ptr<const monitor::RunLog> log_;
  EventGraph graph_;

  // The effects of one node, as far as they have been worked out.
  Node cause_ = kMissing;
  unsigned edge_kinds_ = 0;
  std::vector<bool> is_effect_;
  std::vector<Node> first_effect_in_rank_;
  Count steps_ = 0;
};

}  // namespace strictmpi::exploration
