#include "monitor/monitor.h"

#include <csignal>
#include <random>

#include "generated/catalogue.h"
#include "monitor/test_name.h"
#include "reports/causes.h"
#include "reports/formats.h"
#include "reports/output_queue.h"
#include "reports/source_text.h"
#include "runtime/config/exit_status.h"

namespace strictmpi::monitor {
namespace {

// Until the job has finished, its reports say what would be true if we were killed.
reports::Run unfinished(reports::Run run, const Options& options) {
  std::random_device random;
  run.id = absl::StrCat(absl::Hex(std::uint64_t{random()} << 32 | random(), absl::kZeroPad16));
  run.label = options.label.empty() && options.writes_reports() ? name_of_running_test() : options.label;
  run.exit_status = kSignalStatusBase + SIGKILL;
  run.is_finished = false;
  return run;
}

void fit_fix_to_language(Finding& finding) {
  const auto entry = std::ranges::find(catalogue(), finding.id, &CatalogueEntry::id);
  const SourceFrame* frame = finding.locations.empty() ? nullptr : reports::calling_frame(finding.locations.front());
  if (frame == nullptr || entry == catalogue().end()) return;
  if (reports::is_fortran_source(frame->file)) finding.fix = entry->fortran_fix;
  if (reports::extension_of(frame->file) == ".py") finding.fix = entry->python_fix;
}

}  // namespace

Finding make_finding(const Problem& problem, RankSet ranks, std::vector<SourceLocation> locations) {
  return {wording_of(problem), std::move(locations), std::move(ranks), 1};
}

bool answer_if_about_debug_info(int rank, RankAccess& rank_access, const MonitorMessage& message) {
  if (!Symbolizer::can_answer(message)) return false;
  background_symbolizer().submit(
      [message](Symbolizer& symbolizer) { return symbolizer.answer(message); },
      [rank, &rank_access](const MonitorMessage& answer) { rank_access.answer(rank, answer); });
  return true;
}

Monitor::Monitor(Options options, reports::Run run, std::optional<RunPlan> explored)
    : options_(std::move(options)),
      rules_(options_.suppression_files),
      report_{{unfinished(std::move(run), options_)}},
      merger_(report_, options_.max_findings),
      console_(options_, report_, !explored),
      files_(options_, report_),
      schedule_(explored ? JobSchedule(std::move(*explored)) : JobSchedule(options_, report_.runs.front().size)) {
  if (options_.timeout != Clock::duration::zero())
    reports::output_queue().limit_flush_to(Clock::now() + options_.timeout);
}

void Monitor::handle(int rank, RankAccess& rank_access, const MonitorMessage& message) {
  if (const auto* reported = std::get_if<protocol::Finding>(&message)) handle_finding(rank, rank_access, *reported);
  if (const auto* expect = std::get_if<protocol::Expect>(&message)) handle_expectation(rank, rank_access, *expect);
  if (const auto* left = std::get_if<protocol::LeftUnchecked>(&message))
    note_unchecked(left->kind, {rank}, left->count);
  if (std::holds_alternative<protocol::Resumed>(message)) resume();
  if (const auto* diverged = std::get_if<protocol::Diverged>(&message)) {
    rank_access.release_all(Freedom::kFromChoices);
    note_divergence(
        Divergence::kOtherCalls, phrase::diverged_in_call(name_of(diverged->expected)),
        [call = diverged->call](Symbolizer& symbolizer) { return std::vector{symbolizer.symbolize(call)}; });
  }
  schedule_.handle(rank, rank_access, message);
  answer_if_about_debug_info(rank, rank_access, message);
}

void Monitor::note_divergence(Divergence divergence, const std::string& reason, LocationsMaker make) {
  if (was_ended_ || !schedule_.note_divergence(divergence) || schedule_.is_explored()) return;
  note_unchecked(Unchecked::kDiverged, {});
  background_symbolizer().submit(std::move(make), [this, reason](const std::vector<SourceLocation>& locations) {
    console_.show(console_.text().wait_states(reason, locations));
  });
}

void Monitor::handle_finding(int rank, RankAccess& rank_access, const protocol::Finding& reported) {
  auto answer = [this, rank, &rank_access,
                 waiting_process = reported.waiting_process](protocol::Disposition disposition) {
    if (waiting_process == 0) return;
    if (is_holding()) {
      deferred_answers_.emplace_back([&rank_access, rank, disposition] { rank_access.answer(rank, disposition); });
      return;
    }
    rank_access.answer(rank, disposition);
    if (disposition.must_hold) hold(rank, waiting_process, rank_access.host_of(rank));
  };
  add([reported](Symbolizer& symbolizer) { return symbolizer.symbolize(reported); }, answer);
}

void Monitor::answer_after_findings(int rank, RankAccess& rank_access) {
  background_symbolizer().after_pending_work([this, rank, &rank_access] {
    auto answer = [rank, &rank_access] { rank_access.answer(rank, protocol::Disposition{}); };
    is_holding() ? deferred_answers_.push_back(answer) : answer();
  });
}

void Monitor::note_unchecked(Unchecked kind, const RankSet& ranks, Count count) {
  const auto index = static_cast<std::size_t>(kind);
  if (index >= unchecked_catalogue().size()) return;
  const UncheckedEntry& entry = unchecked_catalogue()[index];
  reports::add_unchecked(report_.runs.front().unchecked, {entry.id, entry.text, entry.is_limit, ranks, count});
  files_.note_change();
}

void Monitor::handle_expectation(int rank, RankAccess& rank_access, const protocol::Expect& expect) {
  background_symbolizer().submit([expect](Symbolizer& symbolizer) { return symbolizer.symbolize(expect.location); },
                                 [this, rank, &rank_access, id = expect.id](const SourceLocation& location) {
                                   expectations_.add(id, location);
                                   rank_access.answer(rank, protocol::Disposition{});
                                 });
}

protocol::Disposition Monitor::apply_rules(Finding& finding) {
  expectations_.apply(finding);
  if (!finding.suppression) rules_.apply(finding);
  const bool would_fail = reaches(finding, options_.fail_on == FailOn::kWarning ? FailOn::kWarning : FailOn::kError);
  return {finding.suppression.has_value(), finding.is_error(), options_.debug_on_error && would_fail && !has_held_};
}

protocol::Disposition Monitor::disposition_of(Finding finding) {
  return apply_rules(finding);
}

void Monitor::add(Finding finding) {
  background_symbolizer().after_pending_work([this, finding = std::move(finding)] { record(finding); });
}

void Monitor::add(FindingMaker make, DispositionHandler then) {
  background_symbolizer().submit(std::move(make), [this, then = std::move(then)](Finding finding) {
    const protocol::Disposition disposition = record(std::move(finding));
    if (then) then(disposition);
  });
}

protocol::Disposition Monitor::record(Finding finding) {
  fit_fix_to_language(finding);
  const bool was_error = finding.is_error();
  const protocol::Disposition disposition = apply_rules(finding);
  if (disposition.is_suppressed && was_error) last_suppressed_error_ = finding;
  ids_.insert(finding.id);
  merger_.add(std::move(finding));
  files_.note_change();
  return disposition;
}

void Monitor::show_positions(const std::string& reason, LocationsMaker make) {
  background_symbolizer().submit(std::move(make), [this, reason](const std::vector<SourceLocation>& locations) {
    console_.show(console_.text().wait_states(reason, locations));
    keep_positions(locations);
  });
}

void Monitor::record_positions(LocationsMaker make) {
  background_symbolizer().submit(std::move(make), std::bind_front(&Monitor::keep_positions, this));
}

void Monitor::forget_positions() {
  if (!report_.runs.front().positions.empty()) keep_positions({});
}

void Monitor::keep_positions(std::vector<SourceLocation> positions) {
  report_.runs.front().positions = std::move(positions);
  files_.note_change();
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
  for (const auto& answer : std::exchange(deferred_answers_, {})) answer();
}

Clock::time_point Monitor::run_due_work() {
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
    reports::output_queue().write(STDOUT_FILENO, reports::github_annotations(report_, files_.settings()));
}

int Monitor::finish(int program_status) {
  conclude(program_status);
  return publish();
}

void Monitor::conclude(int program_status) {
  schedule_.finish();
  background_symbolizer().finish_pending_work();
  for (const auto& [id, location, met_by] : expectations_.unmet()) {
    // A job that was cut short may not have reached the expected finding.
    if (!was_ended_) add(make_finding(problem::ExpectationUnmet{id}, location.ranks, {location}));
  }
  for (const std::size_t index : reports::fold_consequences(report_)) console_.forget(index);
  report_.unused_rules = rules_.unused_rules();
  reports::Run& run = report_.runs.front();
  run.is_finished = true;
  // A job that a signal has ended keeps its positions, since a test runner's timeout may have sent the signal.
  if (program_status != kSignalStatusBase + SIGTERM && program_status != kSignalStatusBase + SIGINT)
    run.positions.clear();
  run.has_initialized = has_initialized_;
  run.exit_status = program_status == 0 && report_.reaches(options_.fail_on) ? kFindingStatus : program_status;
}

void Monitor::adopt(reports::Report report) {
  reports::Run& run = report.runs.front();
  run.id = report_.runs.front().id;
  run.label = report_.runs.front().label;
  report_ = std::move(report);
}

int Monitor::publish() {
  // The files are written first, in case nobody reads the console any more.
  const bool has_written = files_.write_final() && !schedule_.has_failed_to_record();
  show_ending();
  const int status = report_.runs.front().exit_status;
  return !has_written && status == 0 ? kUsageStatus : status;
}

}  // namespace strictmpi::monitor
