#include <deque>
#include <set>

#include "property.h"
#include "runtime/protocol/interval_index.h"

namespace strictmpi::checks {
namespace {

StridedInterval any_interval() {
  const Count width = pick(1, 6);
  const Count runs = pick(1, 5);
  return {pick(0, 200), width, runs == 1 ? 0 : width + pick(1, 20), runs};
}

std::set<Address> bytes_in(const StridedInterval& interval) {
  std::set<Address> bytes;
  for (Count index = 0; index < interval.runs; ++index) {
    for (Address byte = interval.run(index).begin; byte < interval.run(index).end; ++byte) bytes.insert(byte);
  }
  return bytes;
}

std::vector<Address> bytes_in_both(const StridedInterval& one, const StridedInterval& other) {
  std::vector<Address> both;
  std::ranges::set_intersection(bytes_in(one), bytes_in(other), std::back_inserter(both));
  return both;
}

TEST(StridedInterval, OverlapsAndCoversAsItsBytesDo) {
  expect_property(3000, [] {
    const StridedInterval one = any_interval();
    const StridedInterval other = any_interval();
    const std::vector<Address> both = bytes_in_both(one, other);
    const std::optional<Interval> common = first_common(one, other);
    RC_ASSERT(common.has_value() == !both.empty());
    if (common) RC_ASSERT(common->begin == both.front());
    if (one.covers(other)) RC_ASSERT(both.size() == bytes_in(other).size());
  });
}

TEST(StridedInterval, IsMadeOfExactlyItsRuns) {
  expect_property(500, [] {
    std::set<Address> given;
    std::set<Address> made;
    auto take = [&](const StridedInterval& interval) { made.merge(bytes_in(interval)); };
    IntervalMaker maker(take);
    for (int index = 0; index < 3; ++index) {
      const StridedInterval interval = any_interval();
      given.merge(bytes_in(interval));
      for (Count run = 0; run < interval.runs; ++run) maker.add(interval.run(run));
    }
    maker.finish();
    RC_ASSERT(made == given);
  });
}

TEST(IntervalIndex, FindsAllThatOverlapAndNoneThatIsErased) {
  expect_property(100, [] {
    IntervalIndex index;
    std::deque<IntervalIndex::Node> nodes;
    for (int step = 0; step < 60; ++step) {
      index.insert(nodes.emplace_back(any_interval()));
      if (pick(0, 2) > 0) continue;
      index.erase(nodes.front());
      nodes.pop_front();
    }
    const StridedInterval sought = any_interval();
    std::set<const IntervalIndex::Node*> found;
    index.search(sought, [&](IntervalIndex::Node& node) { return !found.insert(&node).second; });
    for (const IntervalIndex::Node& node : nodes) {
      const bool is_found = found.erase(&node) == 1;
      RC_ASSERT(is_found || bytes_in_both(node.interval, sought).empty());
    }
    RC_ASSERT(found.empty());
  });
}

TEST(IntervalIndex, QuickTestsMissNoOverlap) {
  expect_property(300, [] {
    IntervalIndex index;
    std::deque<IntervalIndex::Node> nodes;
    for (int step = 0; step < 20; ++step) {
      const StridedInterval sought = any_interval();
      const bool is_near = index.is_near({sought.begin, sought.end()});
      RC_ASSERT(!is_near || !nodes.empty());
      for (const IntervalIndex::Node& node : nodes)
        RC_ASSERT((is_near && index.may_overlap(sought)) || bytes_in_both(node.interval, sought).empty());

      // A search moves nodes into the trees.
      if (pick(0, 3) == 0) index.search(sought, [](IntervalIndex::Node& /*node*/) { return false; });
      if (nodes.empty() || pick(0, 1) == 0) {
        index.insert(nodes.emplace_back(sought));
      } else {
        index.erase(nodes.front());
        nodes.pop_front();
      }
    }
  });
}

TEST(IntervalIndex, LooksAtOneOfManyColumns) {
  constexpr Count kColumns = 20000;
  IntervalIndex index;
  std::deque<IntervalIndex::Node> nodes;
  for (Count column = 0; column < kColumns; ++column)
    index.insert(nodes.emplace_back(StridedInterval{8 * column, 8, 8 * kColumns, 50}));
  for (const Count column : {Count{0}, Count{12345}, kColumns - 1}) {
    std::vector<const IntervalIndex::Node*> seen;
    index.search(nodes[column].interval, [&](IntervalIndex::Node& node) {
      seen.push_back(&node);
      return false;
    });
    EXPECT_EQ(seen, std::vector<const IntervalIndex::Node*>{&nodes[column]});
  }
}

}  // namespace
}  // namespace strictmpi::checks
