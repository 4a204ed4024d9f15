#include "monitor/hangs/watchdog.h"

#include <gtest/gtest.h>

#include "runtime/config/timeouts.h"

namespace strictmpi::monitor {
namespace {

// While this object lives, time passes only when the test says so.
class ManualClock {
 public:
  ManualClock() : original_(std::exchange(Clock::source, [] { return time_; })) {}
  ManualClock(const ManualClock&) = delete;
  ~ManualClock() { Clock::source = original_; }

  static void advance(Clock::duration span) { time_ += span; }

 private:
  static inline Clock::time_point time_;
  const Clock::Source original_;
};

class CountingRanks : public RankAccess {
 public:
  using RankAccess::RankAccess;

  void answer(int /*rank*/, const MonitorMessage& /*message*/) override {}
  std::uint64_t progress() override { return packets; }

  std::uint64_t packets = 0;
};

TEST(Watchdog, ExpiresOnlyAfterAWholeTimeoutWithoutPackets) {
  const ManualClock clock;
  const JobMemory memory = JobMemory::create(1);
  CountingRanks ranks(memory);
  Watchdog watchdog(ranks, Options{});
  auto has_expired_after = [&](Clock::duration span) {
    ManualClock::advance(span);
    watchdog.look();
    return watchdog.has_expired();
  };

  EXPECT_FALSE(has_expired_after(timeout::kStall / 2));
  ++ranks.packets;
  EXPECT_FALSE(has_expired_after(timeout::kStall / 2));
  EXPECT_FALSE(has_expired_after(timeout::kStall / 2));
  EXPECT_TRUE(has_expired_after(timeout::kStall / 2));
}

}  // namespace
}  // namespace strictmpi::monitor
