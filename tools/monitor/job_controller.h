// Decides, from the ranks' messages and exits, whether a job has to end and with which status. The controller reaches
// the ranks only through RankAccess, so the same code serves mpiexec (mpiexec/supervisor.h) and a cluster
// (cluster/head.h). The controller's owner runs the event loop, and ends the remaining ranks once is_ending() is true.
#pragma once

#include "monitor/buffering/buffering_detector.h"
#include "monitor/files/consistency.h"
#include "monitor/hangs/hang_detector.h"
#include "monitor/unmatched_partitions.h"

namespace strictmpi::monitor {

class JobController {
 public:
  JobController(Monitor& monitor, RankAccess& rank_access);

  HangDetector& hang_detector() { return hang_detector_; }

  // Handles a request to end the job, and passes any other message to the detectors and the monitor.
  void handle(int rank, const MonitorMessage& message);
  void note_spawn(RankRange world, const Location& call) { spawning_calls_[world.begin] = call; }
  void note_exit(int rank);
  // Decides what an exit means for the job, after note_exit(). `signal` is zero if the rank exited with `status`.
  void handle_exit(int rank, int status, int signal);
  void stop_for_other_mpi(int rank, const std::string& how);
  // Marks the job as ending. The first nonzero status becomes the job's.
  void end_job(int status);

  // Runs the timers of the hang detector and the monitor. Returns the time at which the next call is due.
  Clock::time_point run_due_work();

  bool is_ending() const { return is_ending_; }
  // Whether the job is ending, or will be after the grace period.
  bool has_to_end() const { return is_ending_ || status_precedence_; }
  bool has_initialized() const;
  // Returns the program's own exit status, or 66 if the job had to be ended.
  int status() const { return status_; }
  void finish();

 private:
  // The job has to end, but the other ranks get a grace period.
  void fail_rank(int rank, int status);
  void end_job_if_a_rank_is_missing();

  Monitor& monitor_;
  RankAccess& rank_access_;
  HangDetector hang_detector_;
  BufferingDetector buffering_detector_;
  ConsistencyChecker consistency_checker_{monitor_, rank_access_};
  UnmatchedPartitions unmatched_partitions_;
  RankSet have_asked_to_end_;
  // The key is the first rank of the spawned world.
  std::map<int, Location> spawning_calls_;
  // A rank that has exited without MPI_Init, which others of its world may yet call.
  std::optional<int> exited_before_init_;
  int status_ = 0;
  // Set if the status is that of a failed rank. A lower value takes precedence.
  std::optional<std::pair<bool, int>> status_precedence_;
  bool is_ending_ = false;
};

}  // namespace strictmpi::monitor
