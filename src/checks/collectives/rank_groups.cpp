#include "checks/collectives/rank_groups.h"

#include <absl/strings/str_join.h>

#include "checks/reports/reporter.h"
#include "generated/catalogue.h"

namespace strictmpi::checks {
namespace {

// If every rank did something different, listing them all would add nothing.
constexpr std::size_t kMaxGroupsShown = 4;

}  // namespace

RankGroups::RankGroups(const std::vector<CallDetails>& all_details,
                       const std::function<GroupKey(const CallDetails&)>& group_key_of) {
  std::map<std::string, std::size_t> index_of;
  for (const CallDetails& details : all_details) {
    const GroupKey key = group_key_of(details);
    if (!key) continue;
    const auto [position, is_new] = index_of.try_emplace(*key, groups_.size());
    if (is_new) groups_.emplace_back();
    groups_[position->second].push_back(&details);
  }
}

std::string RankGroups::summary(const std::function<std::string(const RankSet&, const CallDetails&)>& describe) const {
  std::vector<std::string> pieces;
  for (const RankGroup& group : groups_) {
    if (pieces.size() == kMaxGroupsShown) {
      pieces.push_back(phrase::and_so_on());
      break;
    }
    RankSet ranks;
    for (const CallDetails* member : group) ranks.add(member->rank());
    pieces.push_back(describe(ranks, *group.front()));
  }
  return absl::StrJoin(pieces, ", ");
}

std::vector<Location> RankGroups::locations() const {
  std::map<std::pair<std::size_t, CodeStack>, Location> by_place;
  for (std::size_t index = 0; index < groups_.size(); ++index) {
    for (const CallDetails* member : groups_[index]) {
      const std::pair key(std::min(index, kMaxGroupsShown), member->call.stack);
      Location& shown = by_place.try_emplace(key, member->call).first->second;
      if (member->rank() < shown.ranks.lowest()) shown.call = member->call.call;
      shown.ranks.add(member->rank());
    }
  }
  std::vector<Location> locations;
  locations.reserve(by_place.size());
  for (auto& [key, location] : by_place) locations.push_back(std::move(location));
  std::ranges::sort(locations, {},
                    [](const Location& each) { return std::pair(each.ranks.size(), each.ranks.lowest()); });
  return locations;
}

Problem RankGroups::report(Problem problem) const {
  RankSet involved;
  for (Location& location : locations()) {
    involved.add(location.ranks);
    problem.show(role::kDefault, std::move(location));
  }
  for (const RankGroup& group : std::span(groups_).first(std::min(groups_.size(), kMaxGroupsShown))) {
    problem.history.insert(problem.history.end(), group.front()->history.begin(), group.front()->history.end());
  }
  report_on(involved, problem);
  return problem;
}

}  // namespace strictmpi::checks
