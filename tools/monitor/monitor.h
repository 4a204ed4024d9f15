// The path of every finding, whether a rank sent it or the monitor made it (a deadlock or a crash, say). The finding is
// symbolized in the background (background_symbolizer.h), checked against expectations and suppression rules, merged
// with its repeats, and then printed (console.h) and written to the reports (report_files.h).
//
// A job has one Monitor at a time, which is used only on the thread of the event loop.
#pragma once

#include "monitor/background_symbolizer.h"
#include "monitor/choices/job_schedule.h"
#include "monitor/console.h"
#include "monitor/expectations.h"
#include "monitor/rank_access.h"
#include "monitor/report_files.h"
#include "reports/finding_merger.h"
#include "runtime/errors/problem.h"
#include "suppressions/rule_set.h"

namespace strictmpi::monitor {

using reports::Finding;

// A FindingMaker or LocationsMaker runs on the background thread, so it must own the data that it uses.
using FindingMaker = std::function<Finding(Symbolizer&)>;
using LocationsMaker = std::function<std::vector<SourceLocation>(Symbolizer&)>;
using DispositionHandler = std::function<void(protocol::Disposition)>;

// Returns false if the message is no request for debug information. Otherwise the rank gets its answer later.
bool answer_if_about_debug_info(int rank, RankAccess& rank_access, const MonitorMessage& message);

// Makes a finding that the monitor has found itself, rather than received from a rank.
Finding make_finding(const Problem& problem, RankSet ranks, std::vector<SourceLocation> locations);

class Monitor {
 public:
  // Throws for a bad suppression file or report path, so that the user learns of it before the job has run.
  // With `explored`, the job is one run of an exploration. Its findings are then neither printed nor written.
  Monitor(Options options, reports::Run run, std::optional<RunPlan> explored = std::nullopt);

  // Handles findings, expectations, Resumed and requests for debug information, and ignores all other messages.
  void handle(int rank, RankAccess& rank_access, const MonitorMessage& message);

  // Findings are recorded in the order in which they are added, each once its debug information has been read.
  void add(Finding finding);
  void add(FindingMaker make, DispositionHandler then = nullptr);
  // Records a finding at once. To keep the order of add(), call this only from a continuation of the background
  // symbolizer.
  protocol::Disposition record(Finding finding);
  // Returns what suppressions and options would make of the finding, without recording it.
  protocol::Disposition disposition_of(Finding finding);
  bool has_found(std::string_view id) const { return ids_.contains(id); }
  void note_unchecked(Unchecked kind, const RankSet& ranks, Count count = 1);
  // Sends the rank an empty Disposition once the findings so far have been judged, and the job is not held.
  void answer_after_findings(int rank, RankAccess& rank_access);

  // Keeps the ranks' positions in the reports, in case the job is killed, until they are forgotten.
  void record_positions(LocationsMaker make);
  void forget_positions();
  // Prints where the ranks are, under the heading `reason`, without making a finding.
  void show_positions(const std::string& reason, LocationsMaker make);

  // Holds the job for a debugger. Until resume(), the job must not be ended, and ranks with a finding get no answer.
  void hold(int rank, pid_t process, const std::string& host);
  void hold_for_gdb();
  bool is_holding() const { return held_rank_.has_value(); }
  void note_exit(int rank);
  void resume();

  // Says that the program does not follow its plan, unless it is being explored.
  void note_divergence(Divergence divergence, const std::string& reason, LocationsMaker make);

  JobSchedule& schedule() { return schedule_; }
  const Options& options() const { return options_; }
  const reports::Report& report() const { return report_; }

  // Prints findings and updates the report files when due. Returns the time at which the next call is due.
  Clock::time_point run_due_work();

  void note_initialized() { has_initialized_ = true; }
  // Notes that the job is being cut short.
  void note_ended() { was_ended_ = true; }
  // Shows what is left and writes the reports. Returns the job's exit status, given that of the program itself.
  int finish(int program_status);
  // The two halves of finish(). An exploration concludes each run, and publishes one report of them all.
  void conclude(int program_status);
  int publish();
  void adopt(reports::Report report);

 private:
  protocol::Disposition apply_rules(Finding& finding);
  void handle_finding(int rank, RankAccess& rank_access, const protocol::Finding& reported);
  void handle_expectation(int rank, RankAccess& rank_access, const protocol::Expect& expect);
  void keep_positions(std::vector<SourceLocation> positions);
  void show_ending();

  const Options options_;
  suppressions::RuleSet rules_;
  Expectations expectations_;
  reports::Report report_;
  reports::FindingMerger merger_;
  Console console_;
  ReportFiles files_;
  JobSchedule schedule_;
  std::set<std::string, std::less<>> ids_;
  std::optional<Finding> last_suppressed_error_;
  bool has_initialized_ = false;
  bool was_ended_ = false;

  std::optional<int> held_rank_;
  bool has_held_ = false;
  // The answers to ranks that are sent when the job is resumed.
  std::vector<std::function<void()>> deferred_answers_;
};

}  // namespace strictmpi::monitor
