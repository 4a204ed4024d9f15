#include "monitor/hangs/hang_detector.h"

#include <absl/strings/str_cat.h>

#include "generated/catalogue.h"
#include "monitor/exit_findings.h"
#include "monitor/hangs/rank_positions.h"
#include "runtime/config/timeouts.h"

namespace strictmpi::monitor {
namespace {

using namespace std::chrono_literals;

bool are_all_waiting(const WaitStates& answers, int size) {
  auto is_waiting = [](const auto& answer) { return !answer.second.waits.empty(); };
  return std::ranges::count_if(answers, is_waiting) == size;
}

}  // namespace

HangDetector::HangDetector(Monitor& monitor, RankAccess& rank_access)
    : monitor_(monitor),
      rank_access_(rank_access),
      snapshot_(rank_access),
      watchdog_(rank_access, monitor.options()),
      plan_watch_(rank_access, monitor.schedule(), monitor.options()),
      timeout_at_(monitor.options().timeout == 0s ? kNever : Clock::now() + monitor.options().timeout),
      pause_between_analyses_(
          std::max(timeout::kAnalysisInterval, timeout::kAnalysisIntervalPerRank * rank_access.size())) {}

void HangDetector::schedule_analysis() {
  next_analysis_ = std::min(next_analysis_, Clock::now() + pause_between_analyses_);
}

void HangDetector::handle(int rank, const protocol::WaitState& wait_state) {
  snapshot_.record(rank, wait_state);
  schedule_analysis();
}

void HangDetector::note_exit(int rank) {
  snapshot_.note_exit(rank);
  if (grace_ends_at_ != kNever) schedule_analysis();
}

void HangDetector::end_job_after_grace() {
  has_failed_rank_ = true;
  grace_ends_at_ = std::min(grace_ends_at_, Clock::now() + monitor_.options().grace);
  schedule_analysis();
}

bool HangDetector::are_all_blocked(const WaitStates& wait_states) const {
  return std::ssize(consistently_blocked_ranks(wait_states)) >= snapshot_.live_ranks();
}

// Returns whether the job seems to be over: it has a deadlock or a failed rank, and no other rank is left to wait for.
bool HangDetector::needs_snapshot() {
  const Clock::time_point now = Clock::now();
  if (now >= grace_ends_at_) return true;
  if (now < next_analysis_) return false;
  next_analysis_ = kNever;
  look_at_polling_ranks();
  if (planned_choices_left(snapshot_.latest()) > 0 && are_all_blocked(snapshot_.latest())) return true;
  if (!has_failed_rank_ && WaitGraph(snapshot_.latest()).stuck().empty()) {
    grace_ends_at_ = kNever;
    return false;
  }
  grace_ends_at_ = std::min(grace_ends_at_, now + monitor_.options().grace);
  return monitor_.options().halt_on_error || are_all_blocked(snapshot_.latest());
}

// A proof costs the rank a copy of its process, so it is asked for only where it would show the job to be stuck.
void HangDetector::look_at_polling_ranks() {
  auto is_polling = [](const auto& entry) { return entry.second.is_polling; };
  if (std::ranges::none_of(snapshot_.latest(), is_polling)) return;
  WaitStates assumed = snapshot_.latest();
  for (auto& [rank, wait_state] : assumed) wait_state.is_blocked |= wait_state.is_polling;
  const bool is_job_idle = are_all_blocked(assumed);
  if (is_job_idle) plan_watch_.note_idle_job();
  const RankSet stuck = WaitGraph(assumed).stuck();
  for (const auto& [rank, wait_state] : assumed) {
    if (!wait_state.is_polling || !(is_job_idle || stuck.contains(rank)) || !snapshot_.take_polling_report(rank))
      continue;
    ++rank_access_.slot(rank).commands.loop_proof;
    rank_access_.deliver_commands(rank);
  }
}

void HangDetector::release_from_plan(const SharedWaitStates& answers, Divergence divergence) {
  rank_access_.release_all(divergence == Divergence::kStuck ? Freedom::kFromChoices : Freedom::kFromAll);
  if (planned_choices_left(*answers) > 0) {
    monitor_.note_divergence(divergence, phrase::diverged_in_waits(),
                             locate_all_ranks(answers, snapshot_, rank_access_, Stacks::kLeft));
  }
  if (!has_failed_rank_) grace_ends_at_ = kNever;
  // The time that an exploration's plan has cost is not the program's.
  if (timeout_at_ != kNever && monitor_.schedule().is_explored() && !std::exchange(has_restarted_timeout_, true))
    timeout_at_ = Clock::now() + monitor_.options().timeout;
  schedule_analysis();
}

// With --debug-on-error, a crashed rank waits for a debugger. It cannot write to its socket, so its crash record is
// polled.
Clock::time_point HangDetector::look_for_held_crash() {
  if (!monitor_.options().debug_on_error) return kNever;
  for (int rank = 0; rank < rank_access_.size() && !monitor_.is_holding(); ++rank) {
    RankSlot& slot = rank_access_.slot(rank);
    if (!slot.crash_record.is_held || slot.crash_record.is_reported) continue;
    auto hold_or_kill = [this, rank, process = slot.crash_record.process](protocol::Disposition disposition) {
      if (!disposition.must_hold) return rank_access_.kill(rank);
      monitor_.hold(rank, process, rank_access_.host_of(rank));
    };
    report_signal(monitor_, rank, slot.crash_record.signal, slot.crash_record, hold_or_kill);
  }
  return Clock::now() + timeout::kHeldCrashInterval;
}

Clock::time_point HangDetector::run_due_work() {
  if (snapshot_.is_running()) {
    if (Clock::now() < snapshot_.due()) return snapshot_.due();
    examine(std::make_shared<const WaitStates>(snapshot_.end()));
  }
  const Clock::time_point next_crash_look = look_for_held_crash();
  if ((is_stopped_ || monitor_.is_holding()) && !reason_to_show_) return next_crash_look;

  const Clock::time_point next_look = watchdog_.look();
  if (!watchdog_.has_recorded()) monitor_.forget_positions();
  const bool is_watchdog_due = watchdog_.has_expired() || watchdog_.wants_record() || Clock::now() >= plan_watch_.due();
  if (reason_to_show_ || is_watchdog_due || Clock::now() >= timeout_at_ || needs_snapshot()) {
    snapshot_.begin();
    return snapshot_.due();
  }
  return std::min({next_look, next_crash_look, next_analysis_, timeout_at_, grace_ends_at_, plan_watch_.due()});
}

// Evaluates a finished snapshot for everything that may have asked for it: the user, a suspected deadlock, a failed
// rank, --timeout and the watchdog.
void HangDetector::examine(const SharedWaitStates& answers) {
  auto positions = [&](Stacks stacks) { return locate_all_ranks(answers, snapshot_, rank_access_, stacks); };
  if (reason_to_show_) monitor_.show_positions(*std::exchange(reason_to_show_, std::nullopt), positions(Stacks::kRead));
  if (!is_stopped_ && !monitor_.is_holding()) judge(answers);
  if (is_stopped_ || monitor_.is_holding()) return;

  const bool may_wait_for_plan =
      monitor_.schedule().is_explored() && !has_restarted_timeout_ && planned_choices_left(*answers) > 0;
  if (Clock::now() >= timeout_at_ && may_wait_for_plan) return release_from_plan(answers, Divergence::kTimeout);
  if (Clock::now() >= timeout_at_) {
    RankSet everyone;
    everyone.add(RankRange{0, rank_access_.size()});
    const double seconds = std::chrono::duration<double>(monitor_.options().timeout).count();
    const Problem problem = problem::HangTimeout{absl::StrCat(seconds)};
    monitor_.add([problem, everyone, locate = positions(Stacks::kRead)](Symbolizer& symbolizer) {
      return make_finding(problem, everyone, locate(symbolizer));
    });
    note_unchecked_hangs(*answers);
    return end_job();
  }
  if (plan_watch_.has_diverged(*answers, snapshot_.live_ranks())) release_from_plan(answers, Divergence::kTimeout);
  if (watchdog_.wants_record()) {
    watchdog_.note_record();
    monitor_.record_positions(positions(Stacks::kLeft));
  }
  if (!watchdog_.has_expired()) return;
  // Unless the user has set a limit, ranks may compute for as long as they like.
  if (!monitor_.options().stall && !are_all_waiting(*answers, snapshot_.live_ranks()))
    return watchdog_.ask_again_later();
  monitor_.show_positions(phrase::stalled(absl::StrCat(watchdog_.quiet_seconds())), positions(Stacks::kRead));
  note_unchecked_hangs(*answers);
  watchdog_.silence_until_progress();
}

void HangDetector::note_unchecked_hangs(const WaitStates& answers) {
  for (const auto& [rank, wait_state] : answers) {
    if (wait_state.omits_communicators) monitor_.note_unchecked(Unchecked::kOldCommunicators, {rank});
  }
}

void HangDetector::judge(const SharedWaitStates& answers) {
  RankSet stuck = WaitGraph(*answers).stuck();
  if (planned_choices_left(*answers) > 0) {
    const bool is_overdue = !stuck.empty() && !has_failed_rank_ && Clock::now() >= grace_ends_at_;
    if (is_overdue || are_all_blocked(*answers)) return release_from_plan(answers, Divergence::kStuck);
    if (!has_failed_rank_ && !stuck.empty()) return;
    stuck = {};
  }
  if (stuck.empty() && !has_failed_rank_) {
    grace_ends_at_ = kNever;
    return;
  }
  grace_ends_at_ = std::min(grace_ends_at_, Clock::now() + monitor_.options().grace);
  const bool has_run_out = Clock::now() >= grace_ends_at_;
  has_settled_ = are_all_blocked(*answers);
  if (!has_run_out && !has_settled_ && !monitor_.options().halt_on_error) return;

  for (int rank = 0; rank < rank_access_.size(); ++rank) {
    const auto answer = answers->find(rank);
    const bool is_blocked = answer != answers->end() && answer->second.is_blocked;
    if (has_run_out && !is_blocked && !snapshot_.has_exited(rank))
      monitor_.note_unchecked(Unchecked::kRunningRanks, {rank});
    if (is_blocked && answer->second.disregards_threads) monitor_.note_unchecked(Unchecked::kOtherThreads, {rank});
  }
  stuck.empty() ? end_job() : end_job_or_hold(describe_deadlock(answers));
}

void HangDetector::end_job_or_hold(const FindingMaker& make) {
  is_stopped_ = true;
  if (!monitor_.options().debug_on_error && !monitor_.options().gdb_rank) {
    monitor_.add(make);
    return end_job();
  }
  background_symbolizer().submit(make, [this](const Finding& finding) {
    const int rank = finding.locations.front().ranks.lowest();
    const bool must_hold = monitor_.record(finding).must_hold;
    if (must_hold) return monitor_.hold(rank, rank_access_.slot(rank).pid, rank_access_.host_of(rank));
    monitor_.options().gdb_rank ? monitor_.hold_for_gdb() : end_job();
  });
}

void HangDetector::end_job() {
  monitor_.note_ended();
  is_stopped_ = true;
  has_ended_job_ = true;
  rank_access_.command_all_to_end();
}

}  // namespace strictmpi::monitor
