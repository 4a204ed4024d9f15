#pragma once

#include "monitor/hangs/wait_graph.h"
#include "monitor/roster.h"

namespace strictmpi::monitor {

// Keeps what each rank last said of where it stands, which may be out of date, and asks them all on request.
class Survey {
 public:
  explicit Survey(Roster& roster) : roster_(roster) {}

  void take(int rank, notice::Standing standing);
  void forget(int rank) { latest_.erase(rank); }
  void note_exit(int rank);

  const Standings& latest() const { return latest_; }
  bool has_exited(int rank) const { return exited_.contains(rank); }
  int live_ranks() const { return roster_.size() - exited_.size(); }

  void begin();
  bool is_running() const { return is_running_; }
  // When to stop waiting for the answers that are missing.
  Clock::time_point due() const;

  // Returns the answers. A rank counts as blocked in them only if it was in the same waits before it was asked, so all
  // that do were blocked at one instant.
  Standings end();

 private:
  Roster& roster_;
  Standings latest_;
  RankSet exited_;

  std::uint32_t number_ = 0;
  bool is_running_ = false;
  std::map<int, std::optional<std::uint64_t>> asked_at_moment_;
  Standings answers_;
  Clock::time_point last_heard_;
  // A rank that is stopped never answers. One behind a slow link answers late, and is then given longer.
  Clock::duration time_to_answer_ = std::chrono::milliseconds(300);
  std::uint32_t last_late_ = 0;
};

}  // namespace strictmpi::monitor
