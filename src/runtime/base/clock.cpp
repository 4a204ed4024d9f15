#include "runtime/base/clock.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <limits>
#include <thread>

namespace strictmpi {
namespace {

int read_clock_rate() {
  // A faster clock could overflow on a machine that has been up for years.
  constexpr int kHighestRate = 100;
  const char* text = std::getenv(kClockRateVariable);
  int rate = 1;
  return text != nullptr && absl::SimpleAtoi(text, &rate) ? std::clamp(rate, 1, kHighestRate) : 1;
}

int clock_rate() {
  static const int rate = read_clock_rate();
  return rate;
}

}  // namespace

Clock::time_point Clock::scaled_real_time() {
  return time_point(RealClock::now().time_since_epoch() * clock_rate());
}

RealClock::duration Clock::in_real_time(duration span) {
  return span / clock_rate();
}

int milliseconds_until(Clock::time_point time) {
  if (time == kNever) return -1;
  const auto remaining = std::chrono::ceil<std::chrono::milliseconds>(Clock::in_real_time(time - Clock::now()));
  return static_cast<int>(std::clamp<std::int64_t>(remaining.count(), 0, std::numeric_limits<int>::max()));
}

void sleep_for(Clock::duration span) {
  std::this_thread::sleep_for(Clock::in_real_time(span));
}

}  // namespace strictmpi
