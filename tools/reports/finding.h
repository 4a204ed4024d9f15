// The symbolized record of a finding, which every format renders and the JSON report holds whole, and the keys by which
// findings are merged within a run and recognized across runs.
#pragma once

#include <map>
#include <set>

#include "runtime/protocol/monitor_protocol.h"

namespace strictmpi::reports {

using SourceLocation = BasicLocation<SourceStack>;

// Where a suppression comes from: a rule of a suppression file, or the place where the program declared that it expects
// the finding.
struct Suppression {
  std::string file;
  int line = 0;
  std::string reason;
};

// Why a finding occurs in only some of a program's legal executions. The lists say what the calls that decide it have
// done. Those calls are the finding's last locations, in the same order.
struct Orders {
  std::vector<std::string> failing;
  std::vector<std::string> passing;
  std::string replay_command;
};

// A finding is one mistake at one place, on all the ranks that made it. The message and locations are those of one of
// the ranks.
struct Finding : Wording {
  bool is_error() const { return severity == "error"; }
  // The innermost frame of the call at fault, or null.
  const SourceFrame* frame() const;

  std::vector<SourceLocation> locations;
  RankSet ranks;
  Count count = 0;
  // The last MPI calls of some of the ranks involved. Each rank's calls are together, the latest first.
  std::vector<SourceLocation> history = {};
  // For a deadlock, the wait-for graph or a part of it: each rank, with the ranks that it waits for.
  std::map<int, RankSet> waits_for = {};
  // The indices in Report::runs of the runs in which the finding was seen.
  std::set<int> runs = {0};
  std::optional<Suppression> suppression = std::nullopt;
  std::optional<Orders> orders = std::nullopt;
};

// Returns the finding as a single run makes it, so that its identity does not depend on an exploration.
Finding without_orders(Finding finding);

bool is_python(const SourceFrame& frame);

// Returns the frame whose code makes the call, or null if the stack is empty. That is the innermost frame, unless
// Python's frames are shown first and a native library has made the call on its own.
const SourceFrame* calling_frame(const SourceLocation& location);

// Returns a key that is equal for the same function called from the same place. The key uses source lines where they
// are known, since an optimizer can turn one call into several.
std::string place_key(const SourceLocation& location);

// Returns a key that is equal for two occurrences of one finding.
std::string identity_of(const Finding& finding);

// Returns a name for each finding that is unique among them and survives edits that only move lines.
std::vector<std::string> fingerprints_of(const std::vector<Finding>& findings);

}  // namespace strictmpi::reports
