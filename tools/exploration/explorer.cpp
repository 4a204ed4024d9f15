#include "exploration/explorer.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <numeric>

#include "generated/catalogue.h"
#include "monitor/monitor.h"
#include "runtime/config/exit_status.h"

namespace strictmpi::exploration {
namespace {

using reports::Finding;

// The search for the passing order that is nearest to a failing one takes at most this many runs and alternatives.
constexpr int kMostNarrowingRuns = 6;
constexpr int kMostNarrowingAlternatives = 64;

const std::string kFailedByItself = "status";

// Where the other ranks stand at a finding can depend on timing, and at a timeout all of it does.
std::string verdict_key_of(const Finding& finding) {
  if (finding.locations.empty() || finding.id == "hang.timeout") return finding.id;
  return absl::StrCat(finding.id, " ", reports::place_key(finding.locations.front()));
}

int status_of(const reports::Report& report) {
  return report.runs.front().exit_status;
}

std::set<std::string> without(const std::set<std::string>& set, const std::set<std::string>& removed) {
  std::set<std::string> rest;
  std::ranges::set_difference(set, removed, std::inserter(rest, rest.end()));
  return rest;
}

bool have_any_in_common(const std::set<std::string>& one, const std::set<std::string>& other) {
  return without(one, other).size() < one.size();
}

bool lacks_verdict_on_buffering(const reports::Report& report) {
  const std::string_view id = unchecked_catalogue()[static_cast<std::size_t>(Unchecked::kBufferingWithChoices)].id;
  return std::ranges::count(report.runs.front().unchecked, id, &reports::LeftUnchecked::id) > 0;
}

std::vector<reports::SourceLocation> symbolized(const std::vector<Location>& calls) {
  std::vector<reports::SourceLocation> locations;
  monitor::background_symbolizer().submit(
      [calls](monitor::Symbolizer& symbolizer) { return symbolizer.symbolize(calls); },
      [&](std::vector<reports::SourceLocation> result) { locations = std::move(result); });
  monitor::background_symbolizer().finish_pending_work();
  return locations;
}

// The other ranks run on after a failure, so the last few choices of the failed ones are put before theirs.
std::vector<std::size_t> last_choices_first(const AnalysedRun& run, const RankSet& failed_ranks) {
  std::vector<std::size_t> choices(run.choices());
  std::iota(choices.rbegin(), choices.rend(), 0);
  int places_left = kMostNarrowingRuns;
  std::vector<std::size_t> first;
  std::erase_if(choices, [&](std::size_t choice) {
    const bool is_moved = failed_ranks.contains(run.graph().choices[choice].rank) && places_left-- > 0;
    if (is_moved) first.push_back(choice);
    return is_moved;
  });
  choices.insert(choices.begin(), first.begin(), first.end());
  return choices;
}

const char* plural_name_of(protocol::ChoiceKind kind) {
  constexpr const char* kNames[] = {"receives", "probes",  "waits for any",    "waits for some",
                                    "tests",    "cancels", "locks and atomics"};
  return kNames[static_cast<int>(kind)];
}

}  // namespace

Explorer::Run Explorer::launch(monitor::RunPlan plan, const std::string& progress) {
  Run run{job_.run(std::move(plan), progress), 0, {}};
  if (run.was_interrupted) {
    ending_ = Ending::kInterrupted;
    interrupted_status_ = status_of(run.report);
  }
  for (const Finding& finding : run.report.findings) run.verdict.insert(verdict_key_of(finding));
  const int status = status_of(run.report);
  if (status != 0 && (status != kFindingStatus || !run.report.reaches(options_.fail_on)))
    run.verdict.insert(kFailedByItself);
  return run;
}

Explorer::Run Explorer::launch_step(Step step) {
  Run run = launch(std::move(step.plan), phrase::exploring(runs_ + 1, options_.explored_runs));
  if (run.was_interrupted && runs_ > 0) return run;
  ++runs_;
  has_diverged_ |= step.changes_one_choice && run.log->divergence > monitor::Divergence::kStuck;
  run.number = search_.add(run.log, lacks_verdict_on_buffering(run.report));
  verdicts_.push_back(run.verdict);
  return run;
}

bool Explorer::repeats(const monitor::RunLog& failing, const monitor::RunLog& passing, const Verdict& difference) {
  auto shows_difference = [&](const monitor::RunLog& log) {
    ++confirmations_;
    return have_any_in_common(launch({log.recording}, phrase::confirming()).verdict, difference);
  };
  const bool has_other_choices = failing.recording.policies != passing.recording.policies ||
                                 digests_of(failing.recording) != digests_of(passing.recording);
  return has_other_choices && shows_difference(failing) && !ending_ && !shows_difference(passing) && !ending_;
}

// Changes the failing run's last choices, one at a time. The first change that makes it pass is the last that matters.
std::optional<DecidingChoice> Explorer::find_last_deciding_choice(AnalysedRun& failing, const RankSet& failed_ranks,
                                                                  const Verdict& difference) {
  const protocol::Policies policies = failing.log().recording.policies;
  if (!failing.log().has_all_events) return std::nullopt;
  int runs_left = kMostNarrowingRuns;
  int alternatives_left = kMostNarrowingAlternatives;
  for (const std::size_t choice : last_choices_first(failing, failed_ranks)) {
    for (const Alternative& alternative : failing.alternatives_of(choice)) {
      if (alternative.sort == Alternative::Sort::kOnlyEarlier ||
          !failing.is_open(alternative, !policies.collectives_leave_early))
        continue;
      if (alternatives_left-- == 0) return std::nullopt;
      std::shared_ptr<const monitor::RunLog> passing;
      monitor::Recording plan = failing.plan_for(alternative, !policies.collectives_leave_early);
      plan.policies = policies;
      const bool may_be_known = alternative.sort != Alternative::Sort::kOnlyLater && policies.buffers_sends;
      if (const std::optional<RunNumber> known = may_be_known ? search_.run_with(plan) : std::nullopt) {
        if (!have_any_in_common(verdicts_[*known], difference)) passing = search_.log_of(*known);
      } else if (runs_left-- > 0 && has_budget()) {
        const Run run = launch_step({{std::move(plan)}});
        if (!run.was_interrupted && without(run.verdict, first_.verdict).empty() &&
            !have_any_in_common(run.verdict, difference))
          passing = run.log;
      }
      if (auto changed = passing ? first_difference(failing, *passing, choice) : std::nullopt) return changed;
    }
  }
  return std::nullopt;
}

void Explorer::add_orders(Run& failing, std::vector<DecidingChoice> choices, const Verdict& difference) {
  std::ranges::stable_sort(choices, {}, &DecidingChoice::node);
  reports::Orders orders;
  std::vector<Location> calls;
  for (DecidingChoice& choice : choices) {
    choice.call.notes = {phrase::in_failing_run(choice.failing), phrase::in_passing_run(choice.passing)};
    calls.push_back(choice.call);
    orders.failing.push_back(choice.failing);
    orders.passing.push_back(choice.passing);
  }
  // A warning that does not fail its run gets no recording, which is kept for a failure that may follow.
  if (status_of(failing.report) != 0) {
    orders.replay_command = job_.save(failing.log->recording);
    has_saved_ = true;
  }
  const std::vector<reports::SourceLocation> locations = symbolized(calls);

  std::vector<Finding>& findings = failing.report.findings;
  auto is_blamed = [&](const Finding& finding) { return difference.contains(verdict_key_of(finding)); };
  for (Finding& finding : findings) {
    if (!is_blamed(finding)) continue;
    std::ranges::copy(locations, std::back_inserter(finding.locations));
    finding.orders = orders;
  }
  if (std::ranges::any_of(findings, is_blamed) || locations.empty()) return;
  const Problem problem = problem::OrderExitStatus{status_of(failing.report), passing_status_};
  findings.push_back(monitor::make_finding(problem, locations.front().ranks, locations));
  findings.back().orders = orders;
}

void Explorer::blame(Run& failing, const monitor::RunLog& passing, const Verdict& difference) {
  if (!repeats(*failing.log, passing, difference)) {
    ending_ = ending_.value_or(Ending::kUnrepeatable);
    return;
  }
  std::ranges::copy(difference, std::inserter(blamed_, blamed_.end()));
  AnalysedRun analysis(failing.log);
  std::vector<DecidingChoice> choices = early_collectives(analysis, passing);
  const auto blamed = std::ranges::find_if(
      failing.report.findings, [&](const Finding& finding) { return difference.contains(verdict_key_of(finding)); });
  const bool has_finding = blamed != failing.report.findings.end();
  // No other choice would mend a dependence on buffering.
  const bool can_narrow = !has_finding || blamed->id != "deadlock.buffering";
  const std::optional<DecidingChoice> last =
      can_narrow ? find_last_deciding_choice(analysis, has_finding ? blamed->ranks : RankSet(), difference)
                 : std::nullopt;
  const std::optional<DecidingChoice> first = first_difference(analysis, passing);
  // Two runs that differ in many choices first do so by chance.
  const bool is_first_telling =
      first && (!last || (first->node != last->node && first->call.stack != last->call.stack));
  if (is_first_telling) choices.push_back(*first);
  if (last) choices.push_back(*last);
  add_orders(failing, std::move(choices), difference);
  if (status_of(failing.report) != 0) ending_ = Ending::kFailure;
}

void Explorer::compare_with_first(Run run, RunNumber parent) {
  const Verdict added = without(without(run.verdict, first_.verdict), blamed_);
  const Verdict removed = without(without(first_.verdict, run.verdict), blamed_);
  if (added.empty()) {
    passing_status_ = status_of(run.report);
    if (!removed.empty()) blame(first_, *run.log, removed);
  } else if (removed.empty() || status_of(first_.report) == 0) {
    blame_later_run(run, parent);
  } else if (!other_failure_) {
    other_failure_.emplace(std::move(run), parent);
  }
}

void Explorer::blame_later_run(Run& run, RunNumber parent) {
  const Verdict added = without(without(run.verdict, first_.verdict), blamed_);
  passing_status_ = status_of(first_.report);
  blame(run, *search_.log_of(parent), added);
  if (ending_ == Ending::kUnrepeatable) return;
  if (status_of(run.report) != 0) {
    failing_ = std::move(run);
  } else {
    std::ranges::move(run.report.findings, std::back_inserter(further_findings_));
  }
}

// A run that crashes may not live to reach the other's findings, so the crash is blamed, whichever has come first.
void Explorer::blame_one_of_two_failures(Run& later, RunNumber parent) {
  if (!first_.verdict.contains(kFailedByItself) || later.verdict.contains(kFailedByItself))
    return blame_later_run(later, parent);
  std::swap(first_, later);
  blame_later_run(later, first_.number);
  if (ending_ == Ending::kUnrepeatable) std::swap(first_, later);
}

reports::Exploration Explorer::summarize() {
  reports::Exploration summary{runs_, confirmations_};
  for (const protocol::ChoiceKind kind : search_.kinds()) summary.kinds.emplace_back(plural_name_of(kind));
  const bool has_choices = !summary.kinds.empty() || search_.has_rival_threads();
  if (has_choices && search_.has_standard_sends()) summary.kinds.emplace_back("buffering");
  if (search_.has_collectives_that_may_leave_early()) summary.kinds.emplace_back("collectives that leave early");

  summary.is_repeatable = ending_ != Ending::kUnrepeatable;
  if (ending_ == Ending::kFailure) {
    summary.outcome = phrase::explored_until_failure();
  } else if (!summary.is_repeatable) {
    summary.outcome = phrase::explored_unrepeatable(runs_);
  } else if (ending_ == Ending::kInterrupted || search_.has_steps_left()) {
    summary.outcome =
        ending_ == Ending::kInterrupted ? phrase::explored_until_interrupt() : phrase::explored_until_budget();
    summary.untried = symbolized(search_.untried_sites());
  } else if (!search_.has_analysed_all() || has_diverged_) {
    summary.outcome = has_diverged_ ? phrase::explored_diverged() : phrase::explored_too_long();
  } else {
    summary.is_complete = true;
    summary.outcome =
        summary.kinds.empty() ? phrase::explored_no_choice() : phrase::explored_all(absl::StrJoin(summary.kinds, ", "));
    if (search_.has_rival_threads()) summary.outcome += phrase::explored_threads_in_part();
  }
  return summary;
}

reports::Report Explorer::explore() {
  first_ = launch_step({{{ranks_}}});
  while (has_budget()) {
    std::optional<Step> step = search_.next();
    if (!step) break;
    const RunNumber parent = step->parent;
    Run run = launch_step(std::move(*step));
    if (!run.was_interrupted) compare_with_first(std::move(run), parent);
  }

  if (other_failure_ && !ending_) blame_one_of_two_failures(other_failure_->first, other_failure_->second);

  const Run& shown = failing_ ? *failing_ : first_;
  if (!has_saved_ && !options_.record_file.empty()) job_.save(shown.log->recording);
  reports::Report report = shown.report;
  std::ranges::copy(first_.report.findings, std::back_inserter(further_findings_));
  for (const Finding& finding : further_findings_) {
    if (std::ranges::count(report.findings, verdict_key_of(finding), verdict_key_of) == 0)
      report.findings.push_back(finding);
  }
  report.runs.front().exploration = summarize();
  if (ending_ == Ending::kInterrupted && status_of(report) == 0) report.runs.front().exit_status = interrupted_status_;
  shown.show_output();
  return report;
}

}  // namespace strictmpi::exploration
