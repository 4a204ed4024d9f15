#pragma once

#include "monitor/hangs/watch.h"

namespace strictmpi::monitor {

// Decides from what ranks say and how they end whether their job has to end, and with which status.
class Referee {
 public:
  Referee(Monitor& monitor, Roster& roster) : monitor_(monitor), roster_(roster), watch_(monitor, roster) {}

  Watch& watch() { return watch_; }

  void take(int rank, const Notice& notice);
  void note_exit(int rank);
  // For a rank whose exit has been noted. It has a signal or a status.
  void judge_exit(int rank, int status, int signal);
  void stop_for_other_mpi(int rank, const std::string& how);
  // The first failure decides the status.
  void end_job(int status);

  // Does what is due, and returns when to call it again.
  Clock::time_point attend();

  bool is_ending() const { return is_ending_; }
  bool has_initialized() const;
  // The program's own, or 66 if the job had to be ended.
  int status() const { return status_; }
  void finish();

 private:
  void end_job_if_a_rank_is_missing();

  Monitor& monitor_;
  Roster& roster_;
  Watch watch_;
  // A rank that has exited without MPI_Init, which others of its world may yet call.
  std::optional<int> left_before_init_;
  int status_ = 0;
  bool is_ending_ = false;
};

}  // namespace strictmpi::monitor
