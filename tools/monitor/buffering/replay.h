// Replays the ranks' blocking logs (runtime/buffering/blocking_log.h) as if no send had been buffered.
//
// A rank passes its next blocking point once all releases that its dependencies come after have been passed. Ranks that
// can never pass, because they wait only for each other, are a stall: a deadlock on an MPI that buffers nothing. The
// replay then treats the stall's sends as buffered, as they really were, and goes on.
//
// A stall is recognized only once every record that it rests on has arrived, so it does not depend on their timing.
// Passed records are dropped.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <deque>
#include <map>
#include <optional>

#include "monitor/hangs/cycles.h"
#include "runtime/protocol/blocking_log.h"

namespace strictmpi::monitor {

struct Stall {
  struct Blocked {
    // The point has only the dependencies that cannot be met, each with the ranks that it waits for.
    protocol::BlockingPoint point;
    // The number of points that the rank has passed.
    Count position = 0;
  };

  // Whether the rank could have acted otherwise while it stood where it does in this stall.
  bool is_open_to(int rank, const protocol::FreeChoice& choice) const;

  std::map<int, Blocked> ranks;
  // The number of releases that each rank of the job had passed.
  std::vector<Count> passed_releases;
  // False if a call was optional or a choice is open, so that the ranks might have gone on.
  bool is_proof = true;
};

class Replay {
 public:
  // Beyond this many blocking points that cannot be passed, unmatched sends count as buffered.
  static constexpr Count kMostPoints = 1 << 20;

  void add(int rank, const protocol::BlockingLog& log);
  // Replays as far as the logs allow. Returns the new stalls, except those at a send that has been in a proved one.
  std::vector<Stall> run();

  bool is_backlogged() const { return points_ > kMostPoints; }
  // Treats the sends that are unmatched so far as buffered. Their ranks then go on.
  void buffer_unmatched_sends();
  // Treats the sends between these ranks that are unmatched so far as waiting for a receive that is never posted.
  void block_unmatched_sends(RankSet ranks) { complete_logs_ = std::move(ranks); }

 private:
  struct RankLog {
    std::deque<protocol::BlockingPoint> points;
    Count position = 0;
    // The dependencies, within `points`, of the sends that are still unmatched.
    absl::flat_hash_map<Count, protocol::Dependency*> unmatched;
    std::deque<protocol::CollectiveStart> collectives;
    std::deque<protocol::FreeChoice> choices;
    // The call sites of the sends that have been in a proved stall.
    absl::flat_hash_set<StackId> buffered_sites;
    // The ranks whose next point waits for one of this rank's releases.
    std::vector<int> waiters;
    bool is_waiting = false;
  };

  RankLog& log_of(int rank);
  bool is_met(const RankLog& log, const protocol::Dependency& dependency) const;
  void advance(int rank);
  void wait_for_release(int rank, const protocol::Dependency& dependency);
  void pass_point(int rank);
  void advance_all();
  // Returns nullopt while the logs do not show which ranks the dependency waits for.
  std::optional<RankSet> blockers_of(const protocol::Dependency& dependency) const;
  std::optional<Stall::Blocked> blocked_point_of(int rank) const;
  std::vector<Stall> find_stalls() const;
  // Returns whether the stall is new.
  bool resolve(const Stall& stall);

  std::deque<RankLog> logs_;
  std::vector<Count> passed_releases_;
  std::vector<int> runnable_;
  Count points_ = 0;
  RankSet complete_logs_;
};

}  // namespace strictmpi::monitor
