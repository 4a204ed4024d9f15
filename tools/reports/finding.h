#pragma once

#include <map>
#include <set>

#include "runtime/job/monitor_protocol.h"

namespace strictmpi::reports {

using SourceLocation = BasicLocation<SourceStack>;

// A rule of a suppression file. For a finding that the program expected, the place where it said so.
struct Suppression {
  std::string file;
  int line = 0;
  std::string reason;
};

// One mistake at one place, on all the ranks that made it. The message and locations are those of one of them.
struct Finding : Wording {
  bool is_error() const { return severity == "error"; }
  // The innermost frame of the call at fault, or null.
  const SourceFrame* frame() const;

  std::vector<SourceLocation> locations;
  RankSet ranks;
  Count count = 0;
  // The last MPI calls of some of the ranks involved. Each rank's are together, the latest first.
  std::vector<SourceLocation> history = {};
  // In a deadlock, whom some of the ranks wait for.
  std::map<int, RankSet> waits_for = {};
  // Those of the report in which it was seen.
  std::set<int> runs = {0};
  std::optional<Suppression> suppression = std::nullopt;
};

// The same for the same function called from the same place. It goes by source line where there is one, since an
// optimizer can make several calls of one.
std::string place_key(const SourceLocation& location);

// The same for two occurrences of one finding.
std::string identity_of(const Finding& finding);

// For each finding, a name that is unique among them and survives edits that only move lines.
std::vector<std::string> fingerprints_of(const std::vector<Finding>& findings);

}  // namespace strictmpi::reports
