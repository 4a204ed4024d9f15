#include "monitor/hangs/watchdog.h"

#include <cmath>

namespace strictmpi::monitor {
namespace {

using namespace std::chrono_literals;

constexpr Clock::duration kUsualPatience = 10s;
constexpr Clock::duration kLooksEvery = 100ms;

}  // namespace

Watchdog::Watchdog(Roster& roster, const Options& options)
    : roster_(roster), patience_(options.stall.value_or(kUsualPatience)) {
  if (patience_ != Clock::duration::zero()) restart();
}

void Watchdog::restart() {
  quiet_since_ = Clock::now();
  ask_again_later();
}

Clock::time_point Watchdog::look() {
  if (patience_ == Clock::duration::zero()) return Clock::time_point::max();
  if (Clock::now() < next_look_ && !is_barking()) return next_look_;
  const std::uint64_t taken = roster_.progress();
  if (std::exchange(taken_, taken) != taken) restart();
  return next_look_ = Clock::now() + kLooksEvery;
}

double Watchdog::quiet_seconds() const {
  return std::floor(std::chrono::duration<double>(Clock::now() - quiet_since_).count() * 10) / 10;
}

}  // namespace strictmpi::monitor
