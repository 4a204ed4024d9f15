// Tests that HandleTable finds its objects as it grows, and reuses serial numbers only after they wrap.
#include "runtime/objects/handle_table.h"

#include <gtest/gtest.h>

#include <set>

namespace strictmpi {
namespace {

TEST(HandleTable, FindsWhatWasAddedAsItGrows) {
  HandleTable table;
  std::vector<std::pair<std::uint32_t, Ref<Object>>> added;
  for (int index = 0; index < 1000; ++index) {
    const auto object = make_ref<Object>(Kind::kInfo);
    added.emplace_back(table.add(*object), object);
  }
  for (const auto& [serial, object] : added) EXPECT_EQ(table.find(serial), object.get());
  EXPECT_EQ(table.find(0), nullptr);
  EXPECT_FALSE(table.was_issued(added.back().first + 1));
}

TEST(HandleTable, NumbersAlikeOnAllRanksButIssuesOtherSerials) {
  const auto object = make_ref<Object>(Kind::kInfo);
  HandleTable first;
  HandleTable second;
  first.distinguish_rank(1);
  second.distinguish_rank(2);
  const std::uint32_t of_first = first.add(*object);
  const std::uint32_t of_second = second.add(*object);
  EXPECT_EQ(first.number_of(of_first), second.number_of(of_second));
  EXPECT_TRUE(first.was_issued(of_first));
  EXPECT_FALSE(first.was_issued(of_second));
  EXPECT_EQ(first.find(of_second), nullptr);
}

TEST(HandleTable, ReissuesASerialOnlyAfterWrappingAndNeverALiveOne) {
  HandleTable table(8);
  const auto object = make_ref<Object>(Kind::kInfo);
  const std::uint32_t live = table.add(*object);

  std::set<std::uint32_t> issued;
  std::uint32_t previous = live;
  bool has_wrapped = false;
  for (int round = 0; round < 1000; ++round) {
    const std::uint32_t serial = table.add(*object);
    has_wrapped |= serial < previous;
    EXPECT_TRUE(issued.insert(serial).second || has_wrapped);
    table.remove(serial);
    EXPECT_EQ(table.find(serial), nullptr);
    previous = serial;
  }
  EXPECT_TRUE(has_wrapped);
  EXPECT_FALSE(issued.contains(live) || issued.contains(0));
  EXPECT_EQ(table.find(live), object.get());
}

}  // namespace
}  // namespace strictmpi
