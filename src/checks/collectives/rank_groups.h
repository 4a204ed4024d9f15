// Groups the ranks of a mismatched collective, so that a finding shows each distinct behaviour once instead of once for
// each rank. RankGroups points into the CallDetails that it is given, which must outlive it.
#pragma once

#include <functional>

#include "checks/collectives/call_details.h"

namespace strictmpi::checks {

// The ranks of a collective, grouped by what they did in one respect.
class RankGroups {
 public:
  // Ranks with equal keys form one group. A rank whose key is nullopt is left out.
  using GroupKey = std::optional<std::string>;

  RankGroups(const std::vector<CallDetails>& all_details,
             const std::function<GroupKey(const CallDetails&)>& group_key_of);

  bool disagree() const { return groups_.size() > 1; }

  // Returns text such as "ranks 0-2 gave 0, rank 3 gave 1", with each group worded by `describe`.
  std::string summary(const std::function<std::string(const RankSet&, const CallDetails&)>& describe) const;

  // Reports a finding that shows each group's calls, starting with the call that the fewest ranks made. Returns the
  // problem.
  Problem report(Problem problem) const;

 private:
  using RankGroup = std::vector<const CallDetails*>;

  std::vector<Location> locations() const;

  std::vector<RankGroup> groups_;
};

}  // namespace strictmpi::checks
