// The monitor's side of finding hangs. Start here to follow a deadlock from the ranks to the printed report:
//
// 1. A rank that has been blocked for a while sends its wait state (runtime/protocol/wait_state.h, written by
//    src/checks/hangs/): the wait-for edges of its blocked calls, and its packet counts with each peer. handle() stores
//    the latest wait state of each rank.
// 2. needs_snapshot() builds the wait-for graph (wait_graph.h) from those wait states. They were sent at different
// times
//    and can be stale, so a stuck rank in this graph is only a suspicion. The ranks that are not stuck get a grace
//    period to block too, or to make mistakes of their own.
// 3. run_due_work() then takes a snapshot (snapshot.h): every rank is asked for its wait state again, with call stacks.
//    The ranks that have stayed in the same waits were all blocked at one instant.
// 4. judge() builds the graph from the snapshot's answers, where a stuck rank is proof. The job is then ended, or held
//    for a debugger.
// 5. deadlocks.h finds the cycle (cycles.h) and makes the finding, whose locations say what each rank waits for
//    (wait_summary.h).
// 6. Monitor::add() (monitor/monitor.h) applies suppressions and records the finding. The console (monitor/console.h)
//    prints it with reports/text_report.h, and monitor/report_files.h writes it to the reports.
//
// A job in which a rank has failed takes the same way from step 2 on, so that the other ranks' mistakes are found too.
//
// A rank that polls counts as blocked once it has proved its loop endless (src/checks/hangs/polling_loops.h). Ranks
// that follow a plan may be waiting only for that, so they are released from it before any deadlock is reported.
//
// A hang that cannot be proved is left to the watchdog (watchdog.h) and to --timeout, which use a snapshot to show
// where each rank is (rank_positions.h). The detector runs on the monitor's thread; only the findings are made in the
// background.
#pragma once

#include "monitor/hangs/plan_watch.h"
#include "monitor/hangs/snapshot.h"
#include "monitor/hangs/watchdog.h"
#include "monitor/monitor.h"

namespace strictmpi::monitor {

// Driven by JobController, which passes on the ranks' messages and exits and calls run_due_work().
class HangDetector {
 public:
  HangDetector(Monitor& monitor, RankAccess& rank_access);

  void handle(int rank, const protocol::WaitState& wait_state);
  // Notes that the rank has exited, or is about to.
  void note_exit(int rank);
  // Starts or evaluates a snapshot if one is due. Returns the time at which the next call is due.
  Clock::time_point run_due_work();

  // Asks for every rank's position to be printed under the heading `reason`. The printing needs a snapshot, and so
  // takes several calls of run_due_work().
  void show_wait_states(std::string reason) { reason_to_show_ = std::move(reason); }
  bool is_about_to_show() const { return reason_to_show_.has_value(); }

  // A rank has failed. The job is ended once all other ranks have blocked or exited, or --grace has run out.
  void end_job_after_grace();
  void end_job_or_hold(const FindingMaker& make);
  // Whether the detector has commanded the ranks to exit.
  bool has_ended_job() const { return has_ended_job_; }
  // Whether all ranks had blocked or failed by then, so that no packet was in flight.
  bool has_settled() const { return has_settled_; }
  // Stops looking for hangs, in a job that is being ended at once.
  void stop() { is_stopped_ = true; }

 private:
  void schedule_analysis();
  bool are_all_blocked(const WaitStates& wait_states) const;
  bool needs_snapshot();
  void look_at_polling_ranks();
  void release_from_plan(const SharedWaitStates& answers, Divergence divergence);
  void examine(const SharedWaitStates& answers);
  void judge(const SharedWaitStates& answers);
  void note_unchecked_hangs(const WaitStates& answers);
  void end_job();
  Clock::time_point look_for_held_crash();

  Monitor& monitor_;
  RankAccess& rank_access_;
  Snapshot snapshot_;
  Watchdog watchdog_;
  PlanWatch plan_watch_;
  Clock::time_point timeout_at_;
  bool has_restarted_timeout_ = false;
  Clock::time_point next_analysis_ = kNever;
  Clock::duration pause_between_analyses_;
  // The end of the grace period, which begins when a rank fails or a deadlock is first suspected.
  Clock::time_point grace_ends_at_ = kNever;
  bool has_failed_rank_ = false;
  bool has_settled_ = false;
  // The heading of a show_wait_states() request that has not been served yet.
  std::optional<std::string> reason_to_show_;
  bool is_stopped_ = false;
  bool has_ended_job_ = false;
};

}  // namespace strictmpi::monitor
