#include "monitor/hangs/plan_watch.h"

#include "runtime/config/timeouts.h"

namespace strictmpi::monitor {

Count planned_choices_left(const WaitStates& wait_states) {
  Count left = 0;
  for (const auto& [rank, wait_state] : wait_states) left += wait_state.choices_left;
  return left;
}

// Under a debugger, time says nothing.
PlanWatch::PlanWatch(RankAccess& rank_access, const JobSchedule& schedule, const Options& options)
    : rank_access_(rank_access),
      schedule_(schedule),
      count_interval_((schedule.is_explored() ? timeout::kDivergedWhileExploring : timeout::kDivergedWhileRunning) +
                      10 * schedule.planned_duration()),
      is_watching_(schedule.can_hold_ranks() && !options.gdb_rank),
      next_count_(is_watching_ ? Clock::now() + timeout::kDivergedWhilePolling : kNever) {}

void PlanWatch::note_idle_job() {
  const std::uint64_t progress = rank_access_.progress();
  if (!is_watching_ || (idle_until_ != kNever && progress == progress_when_idle_)) return;
  idle_until_ = Clock::now() + timeout::kDivergedWhilePolling + 2 * schedule_.planned_duration();
  progress_when_idle_ = progress;
}

bool PlanWatch::has_diverged(const WaitStates& answers, int live_ranks) {
  auto is_running = [this](int rank) { return rank_access_.slot(rank).phase == Phase::kRunning; };
  int silent_ranks = live_ranks - static_cast<int>(answers.size());
  for (int rank = 0; rank < rank_access_.size(); ++rank) {
    if (!is_running(rank) && !rank_access_.slot(rank).has_exited) --silent_ranks;
  }
  // A rank that does not answer has been stopped.
  if (silent_ranks > 0) last_count_.reset();

  bool has_diverged = false;
  if (Clock::now() >= idle_until_) {
    auto is_idle = [](const auto& answer) { return answer.second.is_blocked || answer.second.is_polling; };
    has_diverged = rank_access_.progress() == progress_when_idle_ && std::ranges::all_of(answers, is_idle);
    idle_until_ = kNever;
  }
  if (Clock::now() >= next_count_) {
    has_diverged |= std::exchange(last_count_, planned_choices_left(answers)) == last_count_;
    next_count_ = Clock::now() + count_interval_;
  }
  if (!has_diverged || silent_ranks > 0) return false;
  is_watching_ = false;
  idle_until_ = next_count_ = kNever;
  return true;
}

}  // namespace strictmpi::monitor
