// Tests the group operations of Members against plain lists, on random groups.
#include "runtime/groups/group.h"

#include <algorithm>

#include "property.h"

namespace strictmpi {
namespace {

// The model of a group is a list of distinct numbers.
using Model = std::vector<int>;

bool has(const Model& model, int value) {
  return std::ranges::count(model, value) > 0;
}

Model random_model(int below) {
  Model model;
  for (int tries = below == 0 ? 0 : pick(0, 8); tries > 0; --tries) {
    const int value = pick(0, below - 1);
    if (!has(model, value)) model.push_back(value);
  }
  return model;
}

Members members_of(const Model& model) {
  std::vector<Peer> peers;
  for (const int value : model)
    peers.push_back({static_cast<std::uint32_t>(value % 2), static_cast<std::uint32_t>(value / 2)});
  return Members(peers);
}

Model model_of(const Members& members) {
  Model model;
  for (const Peer peer : members.peers()) model.push_back(static_cast<int>(2 * peer.index + peer.job));
  return model;
}

Model filtered(Model model, const Model& other, bool keeps_shared) {
  std::erase_if(model, [&](int value) { return has(other, value) != keeps_shared; });
  return model;
}

TEST(Members, CombineAsOrderedSets) {
  expect_property(1000, [] {
    const Model first = random_model(6);
    const Model second = random_model(6);
    Model both = first;
    std::ranges::copy(filtered(second, first, false), std::back_inserter(both));
    RC_ASSERT(model_of(members_of(first).united_with(members_of(second))) == both);
    RC_ASSERT(model_of(members_of(first).intersected_with(members_of(second))) == filtered(first, second, true));
    RC_ASSERT(model_of(members_of(first).without(members_of(second))) == filtered(first, second, false));
  });
}

TEST(Members, CompareByMembersAndOrder) {
  expect_property(1000, [] {
    const Model first = random_model(3);
    const Model second = random_model(3);
    Comparison expected = std::ranges::is_permutation(first, second) ? Comparison::kSimilar : Comparison::kUnequal;
    if (first == second) expected = Comparison::kIdentical;
    RC_ASSERT(members_of(first).compare(members_of(second)) == expected);
  });
}

TEST(Members, AreChosenAndTranslatedByRank) {
  expect_property(1000, [] {
    const Model whole = random_model(10);
    const Ranks ranks = random_model(static_cast<int>(whole.size()));
    Model chosen;
    Ranks positions;
    for (const int rank : ranks) {
      positions.push_back(static_cast<int>(chosen.size()));
      chosen.push_back(whole[rank]);
    }
    const Members members = members_of(whole);
    RC_ASSERT(model_of(members.including(ranks)) == chosen);
    RC_ASSERT(model_of(members.excluding(ranks)) == filtered(whole, chosen, false));
    RC_ASSERT(members.translate(ranks, members.including(ranks)) == positions);
    RC_ASSERT(members.translate(ranks, members.excluding(ranks)) == Ranks(ranks.size(), kUndefined));
  });
}

}  // namespace
}  // namespace strictmpi
