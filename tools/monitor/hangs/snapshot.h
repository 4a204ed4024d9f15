// Collects the ranks' wait states, and on request a consistent snapshot of them (steps 1 and 3 in hang_detector.h).
//
// A wait state has a version, which stays the same while the rank stays in the same waits. If a rank was blocked before
// begin() and answers with the same version, it was blocked throughout. All such ranks were therefore blocked at one
// instant, that of begin(), which is what makes a wait-for graph (wait_graph.h) of the answers a proof.
#pragma once

#include "monitor/hangs/wait_graph.h"
#include "monitor/rank_access.h"
#include "runtime/config/timeouts.h"

namespace strictmpi::monitor {

class Snapshot {
 public:
  explicit Snapshot(RankAccess& rank_access) : rank_access_(rank_access) {}

  // Stores the rank's latest wait state, and counts it as an answer if it belongs to the running snapshot.
  void record(int rank, protocol::WaitState wait_state);
  void forget(int rank) { latest_.erase(rank); }
  void note_exit(int rank);

  // The last wait state that each rank has sent, which may be stale.
  const WaitStates& latest() const { return latest_; }
  // Returns whether the rank has said that it polls in vain since this function was last called for it.
  bool take_polling_report(int rank) { return new_polling_reports_.erase(rank) > 0; }
  bool has_exited(int rank) const { return exited_.contains(rank); }
  int live_ranks() const { return rank_access_.size() - exited_.size(); }

  // Commands every running rank to send its wait state.
  void begin();
  bool is_running() const { return is_running_; }
  // The time at which to call end(): at once if all ranks have answered, or else when the missing answers time out.
  Clock::time_point due() const;

  // Returns the answers, without the ranks that gave none. An answer has `is_blocked` set only if the rank was in the
  // same waits before begin().
  WaitStates end();

 private:
  RankAccess& rank_access_;
  WaitStates latest_;
  RankSet exited_;
  std::set<int> new_polling_reports_;

  // The number of the latest snapshot, which the ranks repeat in their answers.
  std::uint32_t number_ = 0;
  bool is_running_ = false;
  // The ranks that have yet to answer, each with the version of its wait state if it was blocked at begin().
  std::map<int, std::optional<std::uint64_t>> asked_at_version_;
  WaitStates answers_;
  Clock::time_point last_answer_at_;
  // A stopped rank never answers, so there is a timeout. A rank behind a slow link answers late, which doubles the
  // timeout.
  Clock::duration time_to_answer_ = timeout::kSnapshotAnswer;
  // The number of the latest snapshot when the timeout was last doubled. Late answers up to it do not count again.
  std::uint32_t last_late_ = 0;
};

}  // namespace strictmpi::monitor
