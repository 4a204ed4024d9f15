#include "runtime/replay/script.h"

#include <gtest/gtest.h>

namespace strictmpi {
namespace {

using protocol::ChoiceKind;
using protocol::ChoicePoint;

ChoicePoint probe_at(Count position, std::uint32_t signature = 1) {
  return {position, signature, 0, ChoiceKind::kProbe};
}

TEST(Script, FindsAnOutcomeBehindThePollsFailures) {
  Script script({{probe_at(4), 5, 2}, {probe_at(4), 7, protocol::kNotYet}, {probe_at(4), 1, protocol::kNotYet}});
  const Script::Entry entry = script.find(probe_at(4));
  ASSERT_EQ(entry.outcomes.size(), 1U);
  EXPECT_EQ(entry.outcomes.front().value, 2);
  EXPECT_EQ(entry.failures, 5U);
  EXPECT_TRUE(script.find(probe_at(4, 3)).outcomes.empty());
}

TEST(Script, NoticesAnOutcomeThatIsPassedWithoutBeingLookedUp) {
  Script script({{probe_at(1), 0, 0}, {probe_at(2), 1, protocol::kNotYet}, {probe_at(3), 0, 0}});
  script.find(probe_at(1));
  EXPECT_EQ(script.advance(0, 3), std::nullopt);
  EXPECT_EQ(script.advance(0, 4), ChoiceKind::kProbe);
}

TEST(Script, CountsTheOutcomesThatAreLeft) {
  Script script({{probe_at(1), 0, 0}, {probe_at(2), 0, 1}, {probe_at(3), 1, protocol::kNotYet}});
  EXPECT_TRUE(script.reaches(0, 2));
  EXPECT_FALSE(script.reaches(0, 3));
  script.note_taken(probe_at(2));
  EXPECT_EQ(script.outcomes_left(), 1);
  EXPECT_EQ(script.unused_outcome(), ChoiceKind::kProbe);
}

}  // namespace
}  // namespace strictmpi
