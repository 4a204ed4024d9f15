#pragma once

#include "monitor/hangs/releases.h"
#include "monitor/hangs/survey.h"
#include "monitor/hangs/watchdog.h"

namespace strictmpi::monitor {

// Watches a job for hangs: proves deadlocks, has stalled sends released, and shows where the ranks stand when the
// watchdog, the timeout or the user asks.
class Watch {
 public:
  Watch(Monitor& monitor, Roster& roster);

  // Other notices are the caller's business.
  void handle(int rank, const Notice& notice);
  void note_exit(int rank) { survey_.note_exit(rank); }

  // Does what is due, and returns when to call it again.
  Clock::time_point attend();

  // It takes some calls of attend().
  void show_standings(std::string occasion) { occasion_ = std::move(occasion); }
  bool is_about_to_show() const { return occasion_.has_value(); }

  // It has told the ranks to exit, for a deadlock or the timeout.
  bool has_ended_job() const { return has_ended_job_; }
  // For a job that is ending anyway, in which ranks wait for those that are gone.
  void stop() { is_stopped_ = true; }
  void finish();

 private:
  bool suspects_deadlock();
  void examine(const Standings& answers);
  void look_for_deadlock(const Standings& answers);
  bool stops_at(const Finding& stall);
  void end_job_or_hold(Finding finding);
  void end_job();
  Clock::time_point look_for_held_crash();

  Monitor& monitor_;
  Roster& roster_;
  Survey survey_;
  Releases releases_;
  Watchdog watchdog_;
  const Clock::time_point timeout_at_;
  Clock::time_point next_analysis_ = kNever;
  Clock::duration pause_between_analyses_;
  std::optional<Clock::time_point> suspected_since_;
  std::optional<std::string> occasion_;
  bool is_stopped_ = false;
  bool has_ended_job_ = false;
};

}  // namespace strictmpi::monitor
