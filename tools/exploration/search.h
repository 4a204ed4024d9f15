// Chooses the plan of each run of an exploration, until every distinct order has been tried.
//
// A step changes one choice of an earlier run (analysed_run.h). It is skipped if some run already has all the choices
// that its plan prescribes, so no order is run twice. A small budget is spent in this order: one change of each sort at
// each call site, then runs with other policies and runs that starve one rank, then the rest, site by site in turn.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <deque>
#include <set>

#include "exploration/analysed_run.h"

namespace strictmpi::exploration {

// Runs are numbered from 0, in the order of Search::add().
using RunNumber = std::size_t;

struct Step {
  monitor::RunPlan plan;
  // The run that the plan is derived from.
  RunNumber parent = 0;
  bool changes_one_choice = false;
};

class Search {
 public:
  // `may_depend_on_buffering` says that the run's own replay without buffering had no verdict.
  RunNumber add(std::shared_ptr<const monitor::RunLog> log, bool may_depend_on_buffering);
  // Returns nullopt when there is nothing left to try.
  std::optional<Step> next();

  // Returns a call of each site that still has a step.
  std::vector<Location> untried_sites();
  bool has_steps_left() { return !untried_sites().empty() || !policy_steps_.empty(); }
  // False if a limit on memory or time has left choices unanalysed.
  bool has_analysed_all() const { return has_analysed_all_; }
  const std::set<protocol::ChoiceKind>& kinds() const { return kinds_; }
  bool has_standard_sends() const { return has_standard_sends_; }
  bool has_collectives_that_may_leave_early() const { return has_early_step_; }
  bool has_rival_threads() const { return has_rival_threads_; }

  // Returns a run that has all the choices of the plan, and whose collectives synchronize if the plan's do.
  std::optional<RunNumber> run_with(const monitor::Recording& plan) const;
  // Returns null for a run that was not kept.
  std::shared_ptr<const monitor::RunLog> log_of(RunNumber run) const;

 private:
  struct Run {
    std::vector<Digest> digests;
    protocol::Policies policies;
    std::unique_ptr<AnalysedRun> analysis = nullptr;
    std::shared_ptr<const monitor::RunLog> log = nullptr;
  };

  struct OpenChoice {
    RunNumber run;
    std::size_t choice;
    // The alternatives before this one have been dealt with. Each is taken first with collectives that synchronize.
    std::size_t next = 0;
  };

  // The alternatives of one sort at one call site.
  struct Site {
    Location call;
    Alternative::Sort sort;
    std::deque<OpenChoice> choices = {};
    Count tries = 0;
    std::optional<Step> found = std::nullopt;
  };

  void add_choices_of(RunNumber number);
  void add_policy_steps(RunNumber number, bool may_depend_on_buffering);
  void add_starvation_steps(const AnalysedRun& run);
  bool has_step(Site& site);
  std::optional<Step> next_step_of(OpenChoice& open, Alternative::Sort sort);
  bool is_new(const monitor::Recording& plan, Alternative::Sort sort) const;

  std::vector<Run> runs_;
  // The sums of the digests of each run, and of each plan.
  absl::flat_hash_set<Digest> orders_;
  absl::flat_hash_set<Digest> tried_plans_;
  std::vector<Site> sites_;
  std::map<std::pair<CodeStack, Alternative::Sort>, std::size_t> site_indices_;
  std::deque<Step> policy_steps_;
  std::deque<Step> starvation_steps_;

  Count kept_events_ = 0;
  Count steps_ = 0;
  bool has_analysed_all_ = true;
  std::set<protocol::ChoiceKind> kinds_;
  bool has_standard_sends_ = false;
  bool has_early_step_ = false;
  bool has_rival_threads_ = false;
};

}  // namespace strictmpi::exploration
