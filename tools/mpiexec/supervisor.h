#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "monitor/referee.h"
#include "mpiexec/processes.h"
#include "mpiexec/streams.h"
#include "runtime/transport/job_memory.h"

namespace strictmpi::mpiexec {

// Starts the ranks, listens to them, and ends them all when the job is over.
class Supervisor : private monitor::Roster {
 public:
  Supervisor(monitor::Monitor& monitor, const JobMemory& memory, Tagging tagging);

  // Both return the program's own status, or 66 if the job had to be ended.
  int run(const std::vector<Program>& programs);
  // For a job whose one rank was started by itself, and is no child of ours.
  int adopt(Descriptor socket);

 private:
  struct Rank {
    pid_t pid;
    Switchboard::Line control;
    LineForwarder output;
    LineForwarder errors;
    bool is_leaving = false;
    bool has_exited = false;
    // It was started by a spawn that has failed, and has been killed.
    bool is_recalled = false;
  };

  void answer(int rank, const Notice& notice) override { send_notice(ranks_[rank].control.descriptor(), notice); }
  void start_ranks(const std::vector<Program>& programs, int first_input);
  void add_rank(Child child);
  notice::Spawned spawn(const notice::Spawn& request);
  void recall(RankRange world);
  int supervise();
  bool is_adopted(int index) const { return ranks_[index].pid == 0; }
  void wait_for_events();
  void read_lines();
  Clock::time_point attend_to_timers();
  Clock::time_point time_to_kill() const;
  bool is_gdb_running() const;
  void take_signals();
  void pass_on(int signal);
  void reap();
  void note_exit(int index);
  void rank_exited(int index, int wait_status);
  void adopted_rank_left(std::optional<int> status);
  void take_notice(int index);
  void drain(int index);
  void begin_to_end();
  void kill_ranks();

  monitor::Monitor& monitor_;
  const Tagging tagging_;
  const std::optional<int> gdb_rank_;
  ProcessGroup group_;
  Switchboard switchboard_;
  Descriptor signals_;
  monitor::Referee referee_;
  // It grows while its elements are in use.
  std::deque<Rank> ranks_;
  InputForwarder input_;
  int running_ = 0;
  // When the ranks that still run will be killed.
  std::optional<Clock::time_point> deadline_;
  bool has_killed_ = false;
  // A signal for the ranks, which they get once it has been shown where they stand.
  std::optional<int> held_signal_;
};

}  // namespace strictmpi::mpiexec
