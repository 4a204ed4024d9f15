// Tests RankSet's text, and compares the set with std::set on random ranges.

#include "runtime/base/rank_set.h"

#include <set>

#include "property.h"

namespace strictmpi {
namespace {

TEST(RankSet, IsWrittenInRuns) {
  EXPECT_EQ(RankSet{3}.text(), "rank 3");
  EXPECT_EQ((RankSet{8, 0, 2, 4, 3, 7}.text()), "ranks 0, 2-4, 7-8");
}

TEST(RankSet, BehavesAsASet) {
  expect_property(300, [] {
    RankSet ranks;
    std::set<int> model;
    for (int added = pick(0, 8); added > 0; --added) {
      const int begin = pick(0, 30);
      const int end = begin + pick(0, 5);
      ranks.add(RankRange{begin, end});
      for (int rank = begin; rank < end; ++rank) model.insert(rank);
    }
    RC_ASSERT(ranks.list() == Ranks(model.begin(), model.end()));
    RC_ASSERT(ranks.size() == std::ssize(model));
    RankSet one_by_one;
    for (int rank = 0; rank < 40; ++rank) {
      RC_ASSERT(ranks.contains(rank) == model.contains(rank));
      if (model.contains(rank)) one_by_one.add(rank);
    }
    RC_ASSERT(ranks == one_by_one);
  });
}

}  // namespace
}  // namespace strictmpi
