#include "monitor/monitor.h"

#include <csignal>

#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "reports/formats.h"
#include "reports/output.h"
#include "runtime/job/exit_status.h"

namespace strictmpi::monitor {
namespace {

// Until the job has finished, its reports say what would be true if we were killed.
reports::Run unfinished(reports::Run run) {
  run.exit_status = kSignalStatusBase + SIGKILL;
  run.is_finished = false;
  return run;
}

}  // namespace

int milliseconds_until(Clock::time_point time) {
  if (time == kNever) return -1;
  const auto remaining = std::chrono::ceil<std::chrono::milliseconds>(time - Clock::now()).count();
  return static_cast<int>(std::clamp<Count>(remaining, 0, std::numeric_limits<int>::max()));
}

Finding make_finding(const Problem& problem, RankSet ranks, std::vector<SourceLocation> locations) {
  return {checks::wording_of(problem), std::move(locations), std::move(ranks), 1};
}

Monitor::Monitor(Options options, reports::Run run)
    : options_(std::move(options)),
      rulebook_(options_.suppression_files),
      report_{{unfinished(std::move(run))}},
      ledger_(report_, options_.max_findings),
      console_(options_, report_),
      files_(options_, report_) {}

void Monitor::handle(int rank, Roster& roster, const Notice& notice) {
  if (const auto* told = std::get_if<notice::Finding>(&notice)) take(rank, roster, *told);
  if (std::holds_alternative<notice::Resumed>(notice)) resume();
  if (const auto* expect = std::get_if<notice::Expect>(&notice)) {
    expectations_.add(expect->id, symbolizer_.symbolize(expect->location));
    roster.answer(rank, notice::Treatment{});
  }
  if (const std::optional<Notice> answer = symbolizer_.answer(notice)) roster.answer(rank, *answer);
}

void Monitor::take(int rank, Roster& roster, const notice::Finding& told) {
  const notice::Treatment treatment = add(symbolizer_.symbolize(told));
  if (told.asker == 0) return;
  if (is_holding()) {
    kept_answers_.emplace_back([&roster, rank, treatment] { roster.answer(rank, treatment); });
    return;
  }
  roster.answer(rank, treatment);
  if (treatment.must_hold) hold(rank, told.asker, roster.host_of(rank));
}

notice::Treatment Monitor::treat(Finding& finding) {
  expectations_.apply(finding);
  if (!finding.suppression) rulebook_.apply(finding);
  const bool would_fail = reaches(finding, options_.fail_on == FailOn::kWarning ? FailOn::kWarning : FailOn::kError);
  return {finding.suppression.has_value(), finding.is_error(), options_.debug_on_error && would_fail && !has_held_};
}

notice::Treatment Monitor::treatment_of(Finding finding) {
  return treat(finding);
}

notice::Treatment Monitor::add(Finding finding) {
  const bool was_error = finding.is_error();
  const notice::Treatment treatment = treat(finding);
  if (treatment.is_suppressed && was_error) last_suppressed_error_ = finding;
  ids_.insert(finding.id);
  ledger_.add(std::move(finding));
  files_.note_change();
  return treatment;
}

void Monitor::show_standings(const std::string& occasion, const std::vector<SourceLocation>& locations) {
  console_.show(console_.text().standings(occasion, locations));
}

void Monitor::hold(int rank, pid_t process, const std::string& host) {
  held_rank_ = rank;
  has_held_ = true;
  console_.show("strictmpi: " + phrase::held(rank, host.empty() ? "" : phrase::on_host(host), process) + "\n");
}

void Monitor::hold_for_gdb() {
  held_rank_ = options_.gdb_rank;
  console_.show("strictmpi: " + phrase::held_in_gdb() + "\n");
}

void Monitor::note_exit(int rank) {
  if (held_rank_ == rank) resume();
}

void Monitor::resume() {
  held_rank_.reset();
  for (const auto& answer : std::exchange(kept_answers_, {})) answer();
}

Clock::time_point Monitor::attend() {
  return std::min(console_.show_due_findings(), files_.update());
}

void Monitor::show_ending() {
  if (was_ended_ && report_.tally().errors == 0 && last_suppressed_error_) {
    console_.show("strictmpi: " + phrase::ended_by_suppressed() + "\n" +
                  console_.text().finding(*last_suppressed_error_));
  }
  if (options_.lists_unused_rules) console_.show(console_.text().unused_rules(report_));
  report_.tally().total() > 0 ? console_.show_summary() : console_.show(console_.text().caveats(report_));
  if (options_.annotates_github)
    reports::write_all(STDOUT_FILENO, reports::github_annotations(report_, files_.setting()));
}

int Monitor::finish(int program_status) {
  for (const auto& [id, location, met_by] : expectations_.unmet()) {
    // A job that was cut short may not have got as far.
    if (!was_ended_) add(make_finding(problem::ExpectationUnmet{id}, location.ranks, {location}));
  }
  report_.unused_rules = rulebook_.unused_rules();
  reports::Run& run = report_.runs.front();
  run.is_finished = true;
  run.has_initialized = has_initialized_;
  run.exit_status = program_status == 0 && report_.reaches(options_.fail_on) ? kFindingStatus : program_status;

  // These first, in case nobody reads the console any more.
  const bool has_written = files_.write_for_good();
  show_ending();
  return !has_written && run.exit_status == 0 ? kUsageStatus : run.exit_status;
}

}  // namespace strictmpi::monitor
