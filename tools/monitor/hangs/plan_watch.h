// Notices that a job cannot follow its plan (monitor/choices/job_schedule.h) although not all of its ranks are blocked,
// because they poll, or wait for each other outside MPI. That cannot be proved, so it rests on the planned run's time.
// A wrong guess only makes the run go on freely.
#pragma once

#include "monitor/choices/job_schedule.h"
#include "monitor/hangs/wait_graph.h"

namespace strictmpi::monitor {

Count planned_choices_left(const WaitStates& wait_states);

class PlanWatch {
 public:
  PlanWatch(RankAccess& rank_access, const JobSchedule& schedule, const Options& options);

  // All ranks seem to wait or poll.
  void note_idle_job();
  // The time at which a snapshot is needed, for has_diverged().
  Clock::time_point due() const { return std::min(idle_until_, next_count_); }
  bool has_diverged(const WaitStates& answers, int live_ranks);

 private:
  RankAccess& rank_access_;
  const JobSchedule& schedule_;
  const Clock::duration count_interval_;
  bool is_watching_;
  Clock::time_point idle_until_ = kNever;
  std::uint64_t progress_when_idle_ = 0;
  Clock::time_point next_count_;
  std::optional<Count> last_count_;
};

}  // namespace strictmpi::monitor
