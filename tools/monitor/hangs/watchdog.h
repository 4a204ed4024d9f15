// Detects that no rank has consumed a packet for as long as --stall allows. Such a pause proves nothing, since ranks
// may be computing, so the hang detector then only shows where the ranks are and makes no finding.
#pragma once

#include "monitor/rank_access.h"
#include "runtime/config/options.h"

namespace strictmpi::monitor {

class Watchdog {
 public:
  Watchdog(RankAccess& rank_access, const Options& options);

  // Samples the job's progress, and restarts the timer if there was any. Returns the time at which the next call is
  // due.
  Clock::time_point look();

  bool has_expired() const { return Clock::now() >= expires_at_; }
  double quiet_seconds() const;

  void ask_again_later() { expires_at_ = Clock::now() + timeout_; }
  void silence_until_progress() { expires_at_ = kNever; }

  // A job that writes reports has the ranks' positions recorded long before they are shown, at growing intervals, in
  // case the job is killed.
  bool wants_record() const { return Clock::now() >= next_record_; }
  void note_record();
  // Whether there has been a record since the last progress.
  bool has_recorded() const { return has_recorded_; }

 private:
  void restart();

  RankAccess& rank_access_;
  const Clock::duration timeout_;
  const bool writes_reports_;
  Clock::time_point next_record_ = kNever;
  bool has_recorded_ = false;
  std::uint64_t last_progress_ = 0;
  Clock::time_point next_look_;
  Clock::time_point quiet_since_;
  Clock::time_point expires_at_ = kNever;
};

}  // namespace strictmpi::monitor
