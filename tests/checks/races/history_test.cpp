#include "checks/races/history.h"

#include "property.h"

namespace strictmpi::checks {
namespace {

constexpr int kOrigins = 3;

// Models RMA origins that access some bytes, flush, and send each other their vector clocks.
class Origins {
 public:
  Origins() { std::ranges::generate(flushes_, make_ref<Flush>); }

  WindowAccess access(int origin, bool writes) const {
    return {.source = WindowAccess::Source::kOneSided,
            .effect = {writes},
            .site = {},
            .clock = clocks_[origin],
            .flush = flushes_[origin],
            .origin = origin};
  }

  void flush(int origin) {
    const ClockEpoch clock_epoch{static_cast<Actor>(origin), ++ticks_};
    std::exchange(flushes_[origin], make_ref<Flush>())->clock_epoch = clock_epoch;
    clocks_[origin].add(clock_epoch);
  }

  void send_clock(int from, int to) { clocks_[to].add(clocks_[from]); }

 private:
  std::array<VectorClock, kOrigins> clocks_;
  std::array<Ref<Flush>, kOrigins> flushes_;
  Count ticks_ = 0;
};

bool either_writes(const AccessHistory::Record& earlier, const AccessHistory::Record& later, Interval /*common*/) {
  return earlier.access.effect.writes || later.access.effect.writes;
}

TEST(AccessHistory, FindsTheFirstRaceThatKeepingAllWould) {
  expect_property(1000, [] {
    Origins origins;
    AccessHistory history;
    std::vector<std::pair<StridedInterval, WindowAccess>> all;
    for (bool has_raced = false; !has_raced && all.size() < 30;) {
      const int origin = pick(0, kOrigins - 1);
      for (int other = 0; other < kOrigins; ++other) {
        if (pick(0, 5) > 0) origins.flush(other);
        if (pick(0, 5) > 0) origins.send_clock(other, origin);
      }
      const Count runs = pick(1, 5);
      const StridedInterval interval{pick(0, 8), pick(1, 3), runs == 1 ? 0 : 4, runs};
      const WindowAccess access = origins.access(origin, pick(0, 1) == 1);
      const bool races = std::ranges::any_of(all, [&](const auto& earlier) {
        const auto& [place, other] = earlier;
        return (access.effect.writes || other.effect.writes) && first_common(place, interval) &&
               !precedes(other, access);
      });
      history.add(interval, access, [&](const auto&... pair) { return has_raced |= either_writes(pair...); });
      RC_ASSERT(has_raced == races);
      all.emplace_back(interval, access);
    }
  });
}

TEST(AccessHistory, StaysSmallWhileAccessesAreOrdered) {
  Origins origins;
  AccessHistory history;
  for (int step = 0; step < 1000; ++step) {
    history.add({8 * (step % 10), 8}, origins.access(step % kOrigins, true), either_writes);
    origins.flush(step % kOrigins);
    origins.send_clock(step % kOrigins, (step + 1) % kOrigins);
  }
  EXPECT_EQ(history.size(), 10);
}

}  // namespace
}  // namespace strictmpi::checks
