// Reports dependence on buffering. The detector feeds the ranks' blocking logs to the replay (replay.h), and turns each
// stall that proves a deadlock into a deadlock.buffering finding.
//
// A later record can show that a rank in a stall had a free choice. Where the rank says that one may follow, the
// finding waits for the end of the job.
#pragma once

#include "monitor/buffering/replay.h"
#include "monitor/monitor.h"

namespace strictmpi::monitor {

class BufferingDetector {
 public:
  // `stop_job` ends the job or holds it for a debugger, with a finding that it also has to report.
  BufferingDetector(Monitor& monitor, RankAccess& rank_access, std::function<void(const FindingMaker&)> stop_job)
      : monitor_(monitor), rank_access_(rank_access), stop_job_(std::move(stop_job)) {}

  void handle(int rank, const protocol::BlockingLog& log);
  // Returns the time at which the next call is due.
  Clock::time_point run_due_work();
  // A send between two of `settled_ranks` that is still unmatched has certainly never had a receive.
  void finish(const RankSet& settled_ranks);

 private:
  void replay();
  void report(const Stall& stall);
  void report_or_stop(const FindingMaker& make);
  void judge(const Stall& stall);
  void note_unproved(const Stall& stall);
  protocol::WaitState wait_state_of(int rank, const protocol::BlockingPoint& point) const;

  Monitor& monitor_;
  RankAccess& rank_access_;
  const std::function<void(const FindingMaker&)> stop_job_;
  Replay replay_;
  std::map<std::pair<int, StackId>, Location> sites_;
  // The stalls that a free choice may still disprove.
  std::vector<Stall> deferred_;
  Clock::time_point next_replay_ = kNever;
  bool has_finished_ = false;
};

}  // namespace strictmpi::monitor
