// Runs a job with one plan after the other (search.h), and makes one report of all the runs.
//
// The first run is free. A later run matters if its verdict differs: it has a finding or a failure that the first
// lacks, or the other way round. Runs can affect each other through files, so that is blamed on the choices only if the
// failing order fails again and the passing one then passes again. The exploration stops at the first such failure.
#pragma once

#include <functional>

#include "exploration/deciding_choices.h"
#include "exploration/search.h"
#include "reports/report.h"

namespace strictmpi::exploration {

struct RunResult {
  std::shared_ptr<const monitor::RunLog> log;
  reports::Report report;
  bool was_interrupted = false;
  // Writes what the ranks have printed.
  std::function<void()> show_output;
};

class Explorer {
 public:
  struct Job {
    // `progress` is a text for the user.
    std::function<RunResult(monitor::RunPlan plan, const std::string& progress)> run;
    // Saves a recording, and returns the command that replays it, or an empty string if it could not be saved.
    std::function<std::string(const monitor::Recording& recording)> save;
  };

  Explorer(const Options& options, int ranks, Job job) : options_(options), ranks_(ranks), job_(std::move(job)) {}

  // Shows the output of the run that it reports.
  reports::Report explore();

 private:
  // The findings of a run by their ids and places, and its exit status if they do not explain that.
  using Verdict = std::set<std::string>;

  struct Run : RunResult {
    RunNumber number = 0;
    Verdict verdict;
  };

  enum class Ending { kFailure, kUnrepeatable, kInterrupted };

  Run launch(monitor::RunPlan plan, const std::string& progress);
  Run launch_step(Step step);
  bool has_budget() const { return runs_ < options_.explored_runs && !ending_; }
  void compare_with_first(Run run, RunNumber parent);
  void blame_later_run(Run& run, RunNumber parent);
  void blame_one_of_two_failures(Run& later, RunNumber parent);
  // `difference` is what `failing` has and the passing order lacks.
  void blame(Run& failing, const monitor::RunLog& passing, const Verdict& difference);
  bool repeats(const monitor::RunLog& failing, const monitor::RunLog& passing, const Verdict& difference);
  std::optional<DecidingChoice> find_last_deciding_choice(AnalysedRun& failing, const RankSet& failed_ranks,
                                                          const Verdict& difference);
  void add_orders(Run& failing, std::vector<DecidingChoice> choices, const Verdict& difference);
  reports::Exploration summarize();

  const Options& options_;
  const int ranks_;
  const Job job_;
  Search search_;
  std::vector<Verdict> verdicts_;
  Count runs_ = 0;
  Count confirmations_ = 0;
  bool has_diverged_ = false;

  Run first_;
  // The run whose output and status are reported, if that is not the first.
  std::optional<Run> failing_;
  // A run that fails in another way than the first, and its parent. It is blamed only if no passing order turns up.
  std::optional<std::pair<Run, RunNumber>> other_failure_;
  // What has been blamed on choices, and the findings of that which did not fail their runs.
  Verdict blamed_;
  std::vector<reports::Finding> further_findings_;
  int passing_status_ = 0;
  int interrupted_status_ = 0;
  bool has_saved_ = false;
  std::optional<Ending> ending_;
};

}  // namespace strictmpi::exploration
