#pragma once

#include "monitor/console.h"
#include "monitor/expectations.h"
#include "monitor/report_files.h"
#include "monitor/roster.h"
#include "monitor/symbolizer.h"
#include "reports/ledger.h"
#include "runtime/errors/problem.h"
#include "suppressions/rulebook.h"

namespace strictmpi::monitor {

using reports::Finding;

inline constexpr Clock::time_point kNever = Clock::time_point::max();

// For poll().
int milliseconds_until(Clock::time_point time);

// A finding of the monitor's own.
Finding make_finding(const Problem& problem, RankSet ranks, std::vector<SourceLocation> locations);

// Takes the ranks' findings through suppression and merging, to the console and the reports.
class Monitor {
 public:
  // A bad suppression file or report path is known here, before the job has run. Throws.
  Monitor(Options options, reports::Run run);

  // Deals with findings and questions. Other notices are the caller's business.
  void handle(int rank, Roster& roster, const Notice& notice);

  notice::Treatment add(Finding finding);
  // What add() would return.
  notice::Treatment treatment_of(Finding finding);
  bool has_found(std::string_view id) const { return ids_.contains(id); }
  void show_standings(const std::string& occasion, const std::vector<SourceLocation>& locations);

  // While the job is held for a debugger, it must not be ended, and ranks with a finding get no answer.
  void hold(int rank, pid_t process, const std::string& host);
  void hold_for_gdb();
  bool is_holding() const { return held_rank_.has_value(); }
  void note_exit(int rank);
  void resume();

  const Options& options() const { return options_; }
  const reports::Report& report() const { return report_; }
  Symbolizer& symbolizer() { return symbolizer_; }

  // Returns when to call it again.
  Clock::time_point attend();

  void note_initialized() { has_initialized_ = true; }
  // The job does not run to its end.
  void note_ended() { was_ended_ = true; }
  // Shows what is left and writes the reports. Returns the job's exit status, given that of the program itself.
  int finish(int program_status);

 private:
  notice::Treatment treat(Finding& finding);
  void take(int rank, Roster& roster, const notice::Finding& told);
  void show_ending();

  const Options options_;
  suppressions::Rulebook rulebook_;
  Expectations expectations_;
  reports::Report report_;
  reports::Ledger ledger_;
  Console console_;
  ReportFiles files_;
  Symbolizer symbolizer_;
  std::set<std::string, std::less<>> ids_;
  std::optional<Finding> last_suppressed_error_;
  bool has_initialized_ = false;
  bool was_ended_ = false;

  std::optional<int> held_rank_;
  bool has_held_ = false;
  std::vector<std::function<void()>> kept_answers_;
};

}  // namespace strictmpi::monitor
