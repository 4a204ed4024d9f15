// Tests VectorClock against a map from actors to ticks, under random additions, joins and serialization.
#include "runtime/clocks/vector_clock.h"

#include <map>

#include "property.h"

namespace strictmpi {
namespace {

TEST(VectorClock, KnowsTheLatestTickOfEachActor) {
  expect_property(300, [] {
    // Clocks of many actors are stored as differences.
    const int actors = pick(0, 1) == 0 ? 5 : 100;
    std::array<VectorClock, 3> clocks;
    std::array<std::map<Actor, Count>, 3> models;
    auto any_clock_epoch = [&] { return ClockEpoch{static_cast<Actor>(pick(0, actors - 1)), pick(1, 9)}; };
    // Each clock lacks other actors at first.
    for (int each = 0; each < 3; ++each) {
      for (int actor = 3; actor < actors; ++actor) {
        if (actor % 40 != each) clocks[each].add(ClockEpoch{static_cast<Actor>(actor), models[each][actor] = 1});
      }
    }
    for (int step = 0; step < 30; ++step) {
      const int one = pick(0, 2);
      const int other = pick(0, 2);
      const ClockEpoch clock_epoch = any_clock_epoch();
      clocks[other].add(clock_epoch);
      models[other][clock_epoch.actor] = std::max(models[other][clock_epoch.actor], clock_epoch.tick);
      const bool is_serialized = pick(0, 1) == 1;
      clocks[one].add(is_serialized ? VectorClock(std::as_bytes(std::span(clocks[other].latest().bytes())))
                                    : clocks[other]);
      for (const auto& [actor, tick] : models[other]) models[one][actor] = std::max(models[one][actor], tick);

      const ClockEpoch asked = any_clock_epoch();
      for (int each = 0; each < 3; ++each)
        RC_ASSERT(clocks[each].includes(asked) == (models[each][asked.actor] >= asked.tick));
      std::erase_if(models[one], [](const auto& entry) { return entry.second == 0; });
      std::map<Actor, Count> listed;
      for (const auto [actor, tick] : clocks[one].latest()) listed[actor] = tick;
      RC_ASSERT(listed == models[one]);
    }
  });
}

}  // namespace
}  // namespace strictmpi
