// The log that proves dependence on buffering from the order of calls, whatever the timing.
//
// A standard send that is not matched soon is buffered (p2p/held_send.h). A wait that ends only thanks to that is a
// release. Releases are the events of a vector clock, which travels with every message, reply and collective, so a rank
// always knows which releases happen before its current call. The program depends on buffering if releases form a
// cycle: each send's receive is posted only after the release of another.
//
// A rank logs a blocking point only if it is a release, or if it adds releases to the rank's clock. So a job in which
// no send is buffered logs nothing and carries no clock. The monitor replays the logs (monitor/buffering/replay.h).
#pragma once

#include <vector>

#include "runtime/base/no_destructor.h"
#include "runtime/base/pooled.h"
#include "runtime/calls/call.h"
#include "runtime/clocks/vector_clock.h"
#include "runtime/protocol/blocking_log.h"

namespace strictmpi {

// How far a rank has come in its log.
struct LogPosition : ConstructedAtLoad {
  // The releases that happen before this position.
  VectorClock releases;
  Count points = 0;
};

inline const LogPosition& log_position() {
  return singleton<LogPosition>();
}

// What an operation would have had to wait for on an MPI that buffers nothing.
struct Dependency : RefCounted, Pooled {
  Dependency(EdgeKind kind, RankSet ranks, std::uint64_t context, Count tag, Site site, VectorClock after)
      : kind(kind), ranks(std::move(ranks)), context(context), tag(tag), site(site), after(std::move(after)) {}

  bool is_standard_send() const { return kind == EdgeKind::kReceiveOrBuffer; }

  const EdgeKind kind;
  const RankSet ranks;
  const std::uint64_t context;
  const Count tag;
  const Site site;
  // The releases that happen before the matching calls of `ranks`.
  VectorClock after;

  bool is_wildcard = false;
  // A buffered send is released, and is unmatched until log_late_match().
  bool is_released = false;
  bool is_unmatched = false;
  // Nonzero once a blocking point has been logged with the send still unmatched.
  Count unmatched_id = 0;
};
using Dependencies = std::vector<Ref<Dependency>>;

// Returns whether `releases` has any that do not happen before the current call. Otherwise no Dependency is needed.
inline bool has_new_releases(const VectorClock& releases) {
  return !log_position().releases.includes(releases);
}

enum class Blocking {
  kCertain,
  // The call is a test, or it could have returned for another operation.
  kOptional,
};

// Logs that a call, by default the current one, has waited for these operations. Adds their releases to the rank's
// clock.
STRICTMPI_RARE void log_blocking_point(const Dependencies& dependencies, Blocking blocking,
                                       const Call* waiting = nullptr);

// Logs that a receive has matched a buffered send.
STRICTMPI_RARE void log_late_match(Dependency& send, const VectorClock& after);

// Logs on which side of the rank's blocking points it has started a collective.
STRICTMPI_RARE void log_collective(std::uint64_t context, Count number, Count position, const VectorClock& after);

// See protocol::FreeChoice.
STRICTMPI_RARE void log_free_choice(Count position, const VectorClock& until);

// Sends the monitor what it does not have yet. Records are sent at once unless they come in quick succession.
void flush_blocking_log();

}  // namespace strictmpi
