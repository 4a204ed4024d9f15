#include "runtime/ordering/vector_clock.h"

#include <map>

#include "property.h"

namespace strictmpi {
namespace {

TEST(VectorClock, KnowsTheLatestTickOfEachActor) {
  expect_property(300, [] {
    std::array<VectorClock, 3> clocks;
    std::array<std::map<Actor, Count>, 3> models;
    auto any_moment = [] { return Moment{static_cast<Actor>(pick(0, 4)), pick(1, 9)}; };
    for (int step = 0; step < 30; ++step) {
      const int one = pick(0, 2);
      const int other = pick(0, 2);
      const Moment moment = any_moment();
      clocks[other].add(moment);
      models[other][moment.actor] = std::max(models[other][moment.actor], moment.tick);
      const bool has_travelled = pick(0, 1) == 1;
      clocks[one].add(has_travelled ? VectorClock(std::as_bytes(clocks[other].latest())) : clocks[other]);
      for (const auto& [actor, tick] : models[other]) models[one][actor] = std::max(models[one][actor], tick);

      const Moment asked = any_moment();
      for (int each = 0; each < 3; ++each)
        RC_ASSERT(clocks[each].includes(asked) == (models[each][asked.actor] >= asked.tick));
    }
  });
}

}  // namespace
}  // namespace strictmpi
