#pragma once

#include "monitor/roster.h"
#include "runtime/job/options.h"

namespace strictmpi::monitor {

// Notices when no rank has taken a packet for as long as --stall allows.
class Watchdog {
 public:
  Watchdog(Roster& roster, const Options& options);

  // Returns when to call it again.
  Clock::time_point look();

  bool is_barking() const { return Clock::now() >= barks_at_; }
  double quiet_seconds() const;

  void ask_again_later() { barks_at_ = Clock::now() + patience_; }
  void hush_until_something_moves() { barks_at_ = Clock::time_point::max(); }

 private:
  void restart();

  Roster& roster_;
  const Clock::duration patience_;
  std::uint64_t taken_ = 0;
  Clock::time_point next_look_;
  Clock::time_point quiet_since_;
  Clock::time_point barks_at_ = Clock::time_point::max();
};

}  // namespace strictmpi::monitor
