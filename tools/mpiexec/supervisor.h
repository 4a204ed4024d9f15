// The event loop of a job on one host. The supervisor starts the ranks, forwards their output and our signals, and
// passes their messages and exits to the JobController. Once the controller says that the job is ending, ranks that are
// still running after a grace period are killed.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "monitor/choices/choice_collector.h"
#include "monitor/job_controller.h"
#include "mpiexec/processes.h"
#include "mpiexec/streams.h"
#include "runtime/transport/job_memory.h"

namespace strictmpi::mpiexec {

// The only rank of a program that was started without mpiexec. The rank has started this monitor, and is no child of
// it.
struct AdoptedRank {
  // The socket is replaced if the rank reconnects.
  Descriptor socket;
  // A pidfd, if the kernel has them.
  Descriptor process;
};

// Where the ranks' standard streams lead, if not straight to mpiexec's.
struct Streams {
  Tagging tagging = Tagging::kNone;
  Spool* saved_input = nullptr;
  SavedOutput* saved_output = nullptr;
};

class Supervisor : private monitor::RankAccess {
 public:
  Supervisor(monitor::Monitor& monitor, const JobMemory& memory, Streams streams);
  ~Supervisor() override { monitor::background_symbolizer().drop_pending_results(); }

  // run() and adopt() supervise the job to its end. They return the program's own status, or 66 if the job had to be
  // ended.
  int run(const std::vector<Program>& programs);
  int adopt(AdoptedRank& rank);
  // Whether a signal has told mpiexec to end.
  bool was_interrupted() const { return was_interrupted_; }

 private:
  struct Rank {
    pid_t pid;
    Multiplexer::Connection control;
    LineForwarder output;
    LineForwarder errors;
    bool has_asked_to_end_job = false;
    bool has_exited = false;
    // The rank was part of a spawn that failed, and has been killed.
    bool is_from_failed_spawn = false;
  };

  void answer(int rank, const MonitorMessage& message) override {
    send_monitor_message(ranks_[rank].control.descriptor(), message);
  }
  void start_ranks(const std::vector<Program>& programs, int first_input);
  void add_rank(Child child);
  protocol::Spawned spawn(const protocol::Spawn& request);
  void abort_spawn(RankRange world);
  int supervise();
  bool is_adopted(int index) const { return ranks_[index].pid == 0; }
  void wait_for_events();
  void read_connections();
  void connect_control(int index, Descriptor socket);
  void reconnect_ranks();
  pollfd interest_in_adopted() const;
  Clock::time_point run_timers();
  Clock::time_point time_to_kill() const;
  bool is_gdb_running() const;
  void handle_signals();
  void forward_signal(int signal);
  void reap();
  void note_exit(int index);
  void rank_exited(int index, int wait_status);
  void adopted_rank_exited(std::optional<int> status);
  void read_monitor_message(int index);
  void take_choices(int index);
  void drain(int index);
  void begin_to_end();
  void kill_ranks();

  monitor::Monitor& monitor_;
  const Streams streams_;
  const std::optional<int> gdb_rank_;
  ProcessGroup group_;
  Multiplexer multiplexer_;
  Descriptor signals_;
  monitor::JobController controller_;
  // A deque keeps references valid, since a spawn adds ranks while others are in use.
  std::deque<Rank> ranks_;
  AdoptedRank* adopted_ = nullptr;
  InputForwarder input_;
  monitor::ChoiceCollector choices_;
  Clock::time_point next_choices_;
  bool was_interrupted_ = false;
  int running_ = 0;
  // When the ranks that still run will be killed.
  std::optional<Clock::time_point> deadline_;
  bool has_begun_to_end_ = false;
  bool has_killed_ = false;
  // A signal to forward to the ranks, which is held back until the snapshot that shows where they are has been taken.
  std::optional<int> held_signal_;
};

}  // namespace strictmpi::mpiexec
