#include "monitor/hangs/watch.h"

#include <absl/strings/str_cat.h>

#include "generated/catalogue.h"
#include "monitor/endings.h"
#include "monitor/hangs/whereabouts.h"

namespace strictmpi::monitor {
namespace {

using namespace std::chrono_literals;

constexpr Clock::duration kLeastPause = 5ms;
constexpr Clock::duration kPausePerRank = 100us;
// Ranks that are still running when others deadlock are often about to join them, and the report should have that.
constexpr Clock::duration kStragglerTime = 150ms;
constexpr Clock::duration kLooksForCrashesEvery = 50ms;

bool are_all_waiting(const Standings& answers, int size) {
  auto is_waiting = [](const auto& answer) { return !answer.second.waits.empty(); };
  return std::ranges::count_if(answers, is_waiting) == size;
}

}  // namespace

Watch::Watch(Monitor& monitor, Roster& roster)
    : monitor_(monitor),
      roster_(roster),
      survey_(roster),
      releases_(monitor, roster),
      watchdog_(roster, monitor.options()),
      timeout_at_(monitor.options().timeout == 0s ? kNever : Clock::now() + monitor.options().timeout),
      pause_between_analyses_(std::max(kLeastPause, kPausePerRank * roster.size())) {}

void Watch::handle(int rank, const Notice& notice) {
  if (const auto* delivered = std::get_if<notice::Delivered>(&notice)) releases_.note_delivered(delivered->order);
  if (const auto* standing = std::get_if<notice::Standing>(&notice)) {
    survey_.take(rank, *standing);
    next_analysis_ = std::min(next_analysis_, Clock::now() + pause_between_analyses_);
  }
}

bool Watch::suspects_deadlock() {
  const Clock::time_point now = Clock::now();
  if (now < next_analysis_) return false;
  next_analysis_ = kNever;
  const int stuck = WaitGraph(survey_.latest()).stuck().size();
  if (stuck == 0 || stuck == survey_.live_ranks() || WaitGraph(survey_.latest(), kWithBuffering).stuck().empty()) {
    suspected_since_.reset();
    return stuck > 0;
  }
  if (!suspected_since_) suspected_since_ = now;
  next_analysis_ = *suspected_since_ + kStragglerTime;
  return now >= next_analysis_;
}

// A rank that has crashed cannot write to its socket.
Clock::time_point Watch::look_for_held_crash() {
  if (!monitor_.options().debug_on_error) return kNever;
  for (int rank = 0; rank < roster_.size() && !monitor_.is_holding(); ++rank) {
    RankSlot& slot = roster_.slot(rank);
    if (!slot.remains.is_held || slot.remains.is_told) continue;
    if (report_signal(monitor_, rank, slot.remains.signal, slot.remains).must_hold) {
      monitor_.hold(rank, slot.remains.process, roster_.host_of(rank));
    } else {
      roster_.kill(rank);
    }
  }
  return Clock::now() + kLooksForCrashesEvery;
}

Clock::time_point Watch::attend() {
  if (survey_.is_running()) {
    if (Clock::now() < survey_.due()) return survey_.due();
    examine(survey_.end());
  }
  const Clock::time_point next_crash_look = look_for_held_crash();
  if ((is_stopped_ || monitor_.is_holding()) && !occasion_) return next_crash_look;

  const Clock::time_point next_look = watchdog_.look();
  if (occasion_ || watchdog_.is_barking() || Clock::now() >= timeout_at_ || suspects_deadlock()) {
    survey_.begin();
    return survey_.due();
  }
  return std::min({next_look, next_crash_look, next_analysis_, timeout_at_});
}

void Watch::examine(const Standings& answers) {
  auto whereabouts = [&] { return locate_all_ranks(answers, survey_, roster_, monitor_.symbolizer()); };
  if (occasion_) monitor_.show_standings(*std::exchange(occasion_, std::nullopt), whereabouts());
  if (!is_stopped_ && !monitor_.is_holding()) look_for_deadlock(answers);
  if (is_stopped_ || monitor_.is_holding()) return;

  if (Clock::now() >= timeout_at_) {
    RankSet everyone;
    everyone.add(RankRange{0, roster_.size()});
    const double seconds = std::chrono::duration<double>(monitor_.options().timeout).count();
    monitor_.add(make_finding(problem::HangTimeout{absl::StrCat(seconds)}, everyone, whereabouts()));
    return end_job();
  }
  if (!watchdog_.is_barking()) return;
  // Unless the user has set a limit, ranks may compute for as long as they like.
  if (!monitor_.options().stall && !are_all_waiting(answers, survey_.live_ranks())) return watchdog_.ask_again_later();
  monitor_.show_standings(phrase::stalled(absl::StrCat(watchdog_.quiet_seconds())), whereabouts());
  watchdog_.hush_until_something_moves();
}

void Watch::look_for_deadlock(const Standings& answers) {
  const WaitGraph graph(answers);
  if (!WaitGraph(answers, kWithBuffering).stuck().empty()) {
    return end_job_or_hold(describe_deadlock(answers, graph, monitor_.symbolizer()));
  }
  for (Stall& stall : describe_stalls(answers, graph, monitor_.symbolizer())) {
    if (stops_at(stall.finding)) return end_job_or_hold(std::move(stall.finding));
    for (const int rank : stall.senders.list()) survey_.forget(rank);
    releases_.release(std::move(stall));
  }
}

bool Watch::stops_at(const Finding& stall) {
  const Options& options = monitor_.options();
  if (!options.halt_on_error && !options.debug_on_error) return false;
  const notice::Treatment treatment = monitor_.treatment_of(stall);
  return treatment.must_hold || (options.halt_on_error && treatment.is_error && !treatment.is_suppressed);
}

void Watch::end_job_or_hold(Finding finding) {
  const int rank = finding.locations.front().ranks.lowest();
  is_stopped_ = true;
  if (monitor_.add(std::move(finding)).must_hold)
    return monitor_.hold(rank, roster_.slot(rank).pid, roster_.host_of(rank));
  if (monitor_.options().gdb_rank) return monitor_.hold_for_gdb();
  end_job();
}

void Watch::end_job() {
  monitor_.note_ended();
  is_stopped_ = true;
  has_ended_job_ = true;
  roster_.order_all_to_end();
}

void Watch::finish() {
  const bool is_explained =
      monitor_.has_found("message.lost") || (has_ended_job_ && !monitor_.has_found("hang.timeout"));
  if (!is_explained) releases_.report_undecided();
}

}  // namespace strictmpi::monitor
