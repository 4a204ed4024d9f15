// The log from which the monitor replays a rank's run without buffering. runtime/buffering/blocking_log.h says what a
// rank logs, and tools/monitor/buffering/replay.h what the monitor makes of it. Ranks are numbered as in the job.
#pragma once

#include <vector>

#include "runtime/calls/location.h"
#include "runtime/protocol/edge_kind.h"

namespace strictmpi::protocol {

// A rank's blocking point that was passed only because a send was buffered. Each rank numbers its own from 1.
struct Release {
  int rank = 0;
  Count number = 0;
};
using Releases = std::vector<Release>;

// An operation that a blocking point has waited for.
struct Dependency {
  EdgeKind kind{};
  RankSet ranks;
  std::uint64_t context = 0;
  Count tag = 0;
  // The call that started the operation.
  StackId site = 0;
  // The releases that happen before the matching calls of `ranks`.
  Releases after;
  // Whether the operation is a send that was buffered.
  bool is_released = false;
  // Nonzero while such a send is unmatched. A LateMatch with this id then supplies `after`.
  Count unmatched_id = 0;
};

struct BlockingPoint {
  StackId site = 0;
  std::vector<Dependency> dependencies;
  // The number of the release that this point is, or zero.
  Count release = 0;
  // The call need not have waited for these operations: it is a test, or a wait for any of several.
  bool is_optional = false;
  // A FreeChoice that applies to this point may still follow.
  bool may_have_choices = false;
};

struct LateMatch {
  Count id = 0;
  Releases after;
};

// In the next two records, `position` is the number of blocking points that the rank had logged when it started the
// operation.
struct CollectiveStart {
  std::uint64_t context = 0;
  Count number = 0;
  Count position = 0;
  Releases after;
};

// Says that the rank could have acted otherwise from `position` on, for as long as any of `until` has not happened.
struct FreeChoice {
  Count position = 0;
  Releases until;
};

// The next part of a rank's log.
struct BlockingLog {
  // The calls that this part is the first to refer to.
  std::vector<std::pair<StackId, Location>> sites;
  std::vector<BlockingPoint> points;
  std::vector<LateMatch> matches;
  std::vector<CollectiveStart> collectives;
  std::vector<FreeChoice> choices;
  // The rank waits for an empty Disposition, so that the job can be stopped close to a finding.
  bool is_urgent = false;
};

}  // namespace strictmpi::protocol
