#include "checks/reports/reporter.h"

#include <unistd.h>

#include <cstdio>
#include <map>

#include "checks/reports/debugger.h"
#include "generated/catalogue.h"
#include "runtime/base/nearest.h"
#include "runtime/base/no_destructor.h"
#include "runtime/base/printable.h"
#include "runtime/buffering/blocking_log.h"
#include "runtime/config/launch.h"
#include "runtime/config/options.h"
#include "runtime/lifecycle/exit.h"
#include "runtime/state/counters.h"
#include "runtime/state/monitor_link.h"

namespace strictmpi::checks {
namespace {

struct Tally {
  // `finding.count` is the number of occurrences that have not been sent to the monitor yet.
  protocol::Finding finding;
  Count sent_count = 0;
  protocol::Disposition disposition = {};
};

using Identity = std::tuple<const CatalogueEntry*, ErrorClass, std::vector<std::size_t>>;
using Tallies = std::map<Identity, Tally>;

bool has_expectations = false;

Identity identity_of(const Problem& problem) {
  std::vector<std::size_t> stacks;
  stacks.reserve(problem.places.size());
  for (const Place& place : problem.places) stacks.push_back(place.shown_call.identity());
  return {problem.entry, problem.error_class, std::move(stacks)};
}

protocol::Finding finding_of(const Problem& problem, RankSet ranks) {
  protocol::Finding finding{wording_of(problem), problem.locations(), std::move(ranks), 1, problem.history};
  auto is_own = [](const Location& call) { return call.ranks.contains(job_rank()); };
  const bool wants_history = problem.entry->severity == Severity::kError || !finding.history.empty();
  if (wants_history && finding.ranks.contains(job_rank()) && std::ranges::none_of(finding.history, is_own)) {
    std::ranges::move(locate_last_calls(), std::back_inserter(finding.history));
  }
  return finding;
}

void send_repeats(Tally& tally) {
  if (tally.finding.count == 0) return;
  if (!notify_monitor(tally.finding)) end_for_lost_monitor();
  tally.sent_count += std::exchange(tally.finding.count, 0);
}

void send_unchecked() {
  for (std::size_t kind = 0; kind < unchecked_counts.size(); ++kind) {
    const Count count = unchecked_counts[kind].exchange(0, std::memory_order_relaxed);
    if (count > 0) notify_monitor(protocol::LeftUnchecked{static_cast<Unchecked>(kind), count});
  }
}

// Whether the monitor's reply can affect what this rank does. If not, the rank need not wait while the monitor reads
// debug information.
bool depends_on_monitor() {
  const Options& options = process_options();
  return has_expectations || options.debug_on_error || !options.suppression_files.empty();
}

void send_first_occurrence(Tally& tally) {
  protocol::Finding& finding = tally.finding;
  std::optional<protocol::Disposition> disposition;
  send_unchecked();
  const protocol::Disposition plain{.is_error = finding.severity == "error"};
  if (depends_on_monitor()) {
    finding.waiting_process = getpid();
    disposition = ask_for_disposition(finding);
  } else if (notify_monitor(finding)) {
    disposition = plain;
  }
  if (!disposition) {
    std::fprintf(stderr, "%s[%s]: %s\n", finding.severity.c_str(), finding.id.c_str(),
                 printable(finding.message).c_str());
    end_for_lost_monitor();
  }
  tally.disposition = disposition.value_or(plain);
  tally.sent_count = std::exchange(finding.count, 0);
  finding.waiting_process = 0;

  if (!tally.disposition.must_hold) return;
  allow_debugger_attach();
  await_debugger();
  notify_monitor(protocol::Resumed{job_rank()});
}

void notify_listeners(const Tally& tally, const Problem& problem) {
  if (tally.disposition.is_suppressed) return;
  ++(tally.disposition.is_error ? counters.errors : counters.warnings);
  if (finding_listener != nullptr) finding_listener(problem, tally.disposition.is_error);
  if (on_finding != nullptr) on_finding(problem.entry->id, problem.message.c_str());
}

}  // namespace

void report(Problem problem) {
  report_on({job_rank()}, std::move(problem));
}

void report_on(const RankSet& ranks, Problem problem) {
  ++problems_reported;
  if (problem.is_reported) return;
  problem.blame(current_call());
  auto [position, is_new] = singleton<Tallies>().try_emplace(identity_of(problem));
  Tally& tally = position->second;
  if (is_new) {
    tally.finding = finding_of(problem, ranks);
    send_first_occurrence(tally);
  } else {
    tally.finding.ranks.add(ranks);
    if (++tally.finding.count >= tally.sent_count) {
      send_repeats(tally);
      send_unchecked();
    }
    if (tally.finding.count > 0) own_slot().has_unsent_records = true;
  }
  notify_listeners(tally, problem);
  const bool halts = tally.disposition.is_error && !tally.disposition.is_suppressed && process_options().halt_on_error;
  if (halts) end_job_for_finding();
}

void report_ending(Problem problem) {
  problem.history = locate_last_calls(1);
  problem.blame(current_call());
  Tally tally{finding_of(problem, {job_rank()})};
  send_first_occurrence(tally);
  notify_listeners(tally, problem);
}

bool expect_finding(const char* id) {
  const std::string wanted = id != nullptr ? id : "";
  if (std::ranges::count(finding_ids(), wanted) == 0) {
    report(problem::ExpectationUnknown{unknown_name("id", wanted, finding_ids())});
    return false;
  }
  has_expectations = true;
  ask_for_disposition(protocol::Expect{wanted, locate(current_call(), role::kDefault)});
  return true;
}

void flush_records() {
  if (!is_rank_process()) return;
  for (auto& [identity, tally] : singleton<Tallies>()) send_repeats(tally);
  flush_blocking_log();
  if (flush_further_records != nullptr) flush_further_records();
  send_unchecked();
  own_slot().has_unsent_records = false;
}

}  // namespace strictmpi::checks
