#include "monitor/hangs/watchdog.h"

#include <cmath>

#include "runtime/config/timeouts.h"

namespace strictmpi::monitor {

Watchdog::Watchdog(RankAccess& rank_access, const Options& options)
    : rank_access_(rank_access),
      timeout_(options.stall.value_or(timeout::kStall)),
      writes_reports_(options.writes_reports()) {
  if (timeout_ != Clock::duration::zero()) restart();
}

void Watchdog::restart() {
  quiet_since_ = Clock::now();
  ask_again_later();
  has_recorded_ = false;
  if (writes_reports_) next_record_ = quiet_since_ + timeout::kFirstPositionRecord;
}

void Watchdog::note_record() {
  has_recorded_ = true;
  next_record_ = Clock::now() + (Clock::now() - quiet_since_);
}

Clock::time_point Watchdog::look() {
  if (timeout_ == Clock::duration::zero()) return kNever;
  if (Clock::now() < next_look_ && !has_expired()) return next_look_;
  const std::uint64_t progress = rank_access_.progress();
  if (std::exchange(last_progress_, progress) != progress) restart();
  return next_look_ = Clock::now() + timeout::kWatchdogInterval;
}

double Watchdog::quiet_seconds() const {
  return std::floor(std::chrono::duration<double>(Clock::now() - quiet_since_).count() * 10) / 10;
}

}  // namespace strictmpi::monitor
