// The part of the monitor that runs on every host of a job under a cluster's launcher. The agent answers its ranks'
// requests for debug information from the host's own files, symbolizes and merges their findings, and forwards
// everything else to the head (head.h). It also keeps copies of the other hosts' rank slots in the local shared memory.
#pragma once

#include "cluster/head.h"
#include "cluster/local_ranks.h"
#include "monitor/choices/choice_collector.h"

namespace strictmpi::cluster {

// On the first host the agent also owns the Head, as the deputy's does after taking over.
class Agent {
 public:
  // The other hosts' addresses may be filled into `cluster` until run() is called. Throws if the job cannot start.
  Agent(Options options, std::vector<std::string> command, const Cluster& cluster, Descriptor listener);

  std::string address() const { return links_.address(); }
  // Returns the job's status once the reports are written.
  int run();
  bool has_given_up_on_hosts() const { return links_.has_given_up(); }
  void shut_down_ranks(int status) { ranks_.shut_down(status); }

 private:
  void wait_for_events(Clock::time_point due);
  void handle_event(const LocalRanks::Event& event);
  void handle_monitor_message(int rank, const MonitorMessage& monitor_message);
  void dispatch(int host, const Message& message);
  void handle(int host, const message::Update& update);
  void handle(int host, const message::ToRank& to);
  void handle(int host, const message::Commands& received);
  void handle(int host, const message::Kill& request);
  void handle(int host, const message::ReadStack& request);
  void handle(int host, const message::Findings& findings);
  void handle(int host, const message::Finish& finish);
  void handle(int /*host*/, const auto& /*for_the_head*/) {}
  void note_exit(message::RankExit rank_exit);
  void merge(const protocol::Finding& reported);
  void send_to_head(const Message& message);
  void send_to_head_after_findings(const Message& message);
  void share_changes(bool even_if_none);
  void share_choices(int rank);
  void share_findings();
  void share_crash_record(int rank);
  Clock::time_point run_due_work();
  void look_for_silent_hosts();
  void go_on_without_head(const std::vector<int>& lost);

  const Options options_;
  const std::vector<std::string> command_;
  const Cluster& cluster_;
  const JobMemory memory_;
  LocalRanks ranks_;
  HostLinks links_;
  monitor::ChoiceCollector choices_;
  std::unique_ptr<Head> head_;

  // The findings that have not been sent to the head yet.
  reports::Report findings_;
  std::optional<reports::FindingMerger> merger_;
  // On the deputy, the latest copy of the head's JSON report.
  std::string all_findings_;

  // The state of each local rank as it was last sent to the other hosts.
  std::map<int, message::RankState> shared_;
  std::set<int> shared_crash_records_;
  std::uint64_t shared_progress_ = 0;
  std::vector<Message> for_head_;
  Clock::time_point next_sharing_ = kNever;
  Clock::time_point next_look_;
  Clock::time_point first_silence_ = kNever;
  std::optional<int> job_status_;
};

}  // namespace strictmpi::cluster
