// The one clock that every timeout is measured by, in ranks and in the tools. Its source can be replaced, so that a
// test need not wait in real time. MPI_Wtime does not use it.
#pragma once

#include <chrono>

namespace strictmpi {

using RealClock = std::chrono::steady_clock;

// With this variable set to N, from 1 to 100, the clock of each process that inherits it runs N times as fast.
inline constexpr const char* kClockRateVariable = "STRICTMPI_CLOCK_RATE";

struct Clock {
  using duration = RealClock::duration;
  using time_point = std::chrono::time_point<Clock, duration>;
  using Source = time_point (*)();

  static time_point now() { return source(); }
  // How long to sleep for this clock to advance by `span`.
  static RealClock::duration in_real_time(duration span);

  static time_point scaled_real_time();

  // A unit test may replace the source while no other thread runs.
  static inline Source source = scaled_real_time;
};

inline constexpr Clock::time_point kNever = Clock::time_point::max();

// The timeout for poll(): -1 for kNever, and 0 for a time that has passed.
int milliseconds_until(Clock::time_point time);

void sleep_for(Clock::duration span);

}  // namespace strictmpi
