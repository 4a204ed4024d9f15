// Tests a published clock against the join of all that its owner and other ranks have added.
#include "runtime/clocks/published_clock.h"

#include "property.h"

namespace strictmpi {
namespace {

VectorClock clock_of_actors(int actors) {
  VectorClock clock;
  for (int actor = 0; actor < actors; ++actor) clock.add(ClockEpoch{static_cast<Actor>(actor), 1});
  return clock;
}

class PublishedClockTest : public testing::Test {
 protected:
  void publish(const VectorClock& clock) {
    publisher_.publish(*place_, [&] { return clock; });
  }

  bool can_be_read() { return reader_.read(*place_).has_value(); }

  std::unique_ptr<PublishedClock> place_ = std::make_unique<PublishedClock>();
  ClockPublisher publisher_;
  PublishedClockReader reader_;
};

TEST_F(PublishedClockTest, IsTheJoinOfTheOwnersClockAndThoseOfStores) {
  VectorClock own;
  VectorClock joined;
  expect_property(200, [&] {
    publish(own);
    VectorClock of_store;
    for (int step = pick(1, 5); step > 0; --step) {
      const bool is_own = pick(0, 1) == 0;
      VectorClock& grown = is_own ? own : of_store;
      grown.add(ClockEpoch{static_cast<Actor>(pick(0, 99)), pick(1, 999)});
      is_own ? publisher_.update(own) : add_to_published(*place_, of_store);
      joined.add(grown);
    }
    const VectorClock read = reader_.read(*place_).value_or(VectorClock());
    RC_ASSERT(read.includes(joined) && joined.includes(read));
  });
}

TEST_F(PublishedClockTest, CannotBeReadWhileOutdated) {
  EXPECT_FALSE(can_be_read());
  publish(clock_of_actors(2));
  EXPECT_TRUE(can_be_read());
  publisher_.mark_outdated();
  EXPECT_FALSE(can_be_read());
  publish(clock_of_actors(3));
  EXPECT_TRUE(can_be_read());
}

TEST_F(PublishedClockTest, StaysOutdatedAfterAnEventDuringItsPublication) {
  publisher_.publish(*place_, [&] {
    publisher_.mark_outdated();
    return clock_of_actors(2);
  });
  EXPECT_FALSE(can_be_read());
}

TEST_F(PublishedClockTest, IsKeptOnlyWhileSomeoneFetches) {
  const VectorClock own = clock_of_actors(2);
  publish(own);
  for (int round = 0; round < 2; ++round) {
    publisher_.note_fetch();
    for (int change = 0; change < ClockPublisher::kMostChangesWithoutFetch; ++change) publisher_.update(own);
    EXPECT_TRUE(can_be_read());
  }
  publisher_.update(own);
  EXPECT_FALSE(can_be_read());
  EXPECT_FALSE(publisher_.is_publishing());
}

TEST_F(PublishedClockTest, CannotBeReadOnceAClockHasNotFitted) {
  constexpr int kCapacity = sizeof(PublishedClock::epochs) / sizeof(ClockEpoch);
  const VectorClock too_large = clock_of_actors(kCapacity + 1);
  publish(clock_of_actors(kCapacity));
  EXPECT_TRUE(can_be_read());
  add_to_published(*place_, too_large);
  EXPECT_FALSE(can_be_read());
  publish(too_large);
  EXPECT_FALSE(can_be_read());

  publish(clock_of_actors(1));
  publisher_.update(too_large);
  EXPECT_FALSE(can_be_read());
}

}  // namespace
}  // namespace strictmpi
