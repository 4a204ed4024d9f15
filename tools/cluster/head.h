// The monitor of a whole job under a cluster's launcher. The head runs on the first host, with the same JobController
// and Monitor as mpiexec, and also keeps the published names and reports lost hosts. It sends answers and commands to
// every rank, even on its own host, through that host's agent (agent.h).
#pragma once

#include "cluster/host_links.h"
#include "monitor/job_controller.h"

namespace strictmpi::cluster {

class Head : private monitor::RankAccess {
 public:
  // Throws for a bad suppression file or report path.
  Head(const Options& options, std::vector<std::string> command, const Cluster& cluster, const JobMemory& memory,
       HostLinks& links);

  // Handles a message from a host's agent. Messages that are meant for agents are ignored.
  void dispatch(int host, const Message& message);
  // Runs the timers that are due. Returns the time at which the next call is due.
  Clock::time_point run_due_work();

  // Called on the deputy when the head's host is among the lost ones. Writes the reports and finishes the job.
  void take_over(const std::string& earlier_findings, const std::vector<int>& lost);

 private:
  // Packets that the network has lost between two ranks. The loss is reported when due, unless the receiver has exited
  // or the job is ending by then.
  struct Loss {
    int sender;
    int receiver;
    std::string reason;
    Clock::time_point due;
  };

  void answer(int rank, const MonitorMessage& monitor_message) override;
  void deliver_commands(int rank) override;
  void kill(int rank) override;
  CodeStack running_stack(int rank) override;
  std::uint64_t progress() override;
  std::string host_of(int rank) const override;

  void handle(int host, const message::Update& update);
  void handle(int host, const message::Findings& findings);
  void handle(int host, const message::Crashed& crashed);
  void handle(int host, const message::Silent& silent);
  void handle(int host, const message::FromRank& from);
  void handle(int host, const message::RankExit& rank_exit);
  void handle(int /*host*/, const auto& /*for_agents*/) {}

  std::string serve_name_request(const protocol::Name& request);
  void add_findings(const std::string& report);
  void report_vanishing();
  void lose_hosts(int observer_host, const std::vector<int>& lost);
  void report_loss(int observer_host, const std::vector<int>& lost, const std::string& evidence);
  Clock::time_point update_deputy();
  Clock::time_point run_ending_timer();
  void finish();

  const Cluster& cluster_;
  HostLinks& links_;
  monitor::Monitor monitor_;
  monitor::JobController controller_;
  // The latest progress counter of each host.
  std::vector<std::uint64_t> progress_;
  // The published service names, with their ports.
  std::map<std::string, std::string> names_;
  // The ranks that have exited, or whose hosts are lost.
  RankSet exited_;

  // Of the ranks that vanish within the grace period, only the earliest is reported.
  std::optional<message::RankExit> first_vanished_;
  Clock::time_point vanishing_due_ = kNever;
  std::optional<Loss> loss_;

  Count findings_with_deputy_ = 0;
  Clock::time_point next_deputy_update_;
  std::optional<Clock::time_point> ending_since_;
  bool has_commanded_end_ = false;
  bool has_reported_loss_ = false;
  bool has_finished_ = false;
};

}  // namespace strictmpi::cluster
