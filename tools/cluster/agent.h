#pragma once

#include "cluster/head.h"
#include "cluster/local_ranks.h"

namespace strictmpi::cluster {

// The monitor's part on one host. It answers what the host's files can answer, merges its ranks' findings, passes on
// the rest, and keeps copies of the other hosts' slots.
class Agent {
 public:
  // The other hosts' addresses may be filled in until run(). Throws.
  Agent(Options options, std::vector<std::string> command, const Cluster& cluster, Descriptor door);

  std::string address() const { return links_.address(); }
  // Returns the job's status once the reports are written.
  int run();
  bool has_given_up_on_hosts() const { return links_.has_given_up(); }
  void dismiss_ranks(int status) { ranks_.dismiss(status); }

 private:
  void wait_for_events(Clock::time_point due);
  void take(const LocalRanks::Event& event);
  void take_notice(int rank, const Notice& notice);
  void take(int host, const Message& message);
  void obey(int host, const message::Update& update);
  void obey(int host, const message::ToRank& to);
  void obey(int host, const message::Order& order);
  void obey(int host, const message::Kill& order);
  void obey(int host, const message::ReadStack& request);
  void obey(int host, const message::Findings& findings);
  void obey(int host, const message::Finish& finish);
  void obey(int /*host*/, const auto& /*for_the_head*/) {}
  void note_leaving(message::Left left);
  void tell_head(const Message& message);
  void share_changes(bool even_if_none);
  void share_findings();
  void share_remains(int rank);
  Clock::time_point attend();
  void look_for_silent_hosts();
  void go_on_without_head(const std::vector<int>& lost);

  const Options options_;
  const std::vector<std::string> command_;
  const Cluster& cluster_;
  const JobMemory memory_;
  LocalRanks ranks_;
  HostLinks links_;
  std::unique_ptr<Head> head_;

  monitor::Symbolizer symbolizer_;
  reports::Report findings_;
  std::optional<reports::Ledger> ledger_;
  // A deputy's copy of the head's.
  std::string all_findings_;

  std::map<int, message::RankState> shared_;
  std::set<int> shared_remains_;
  std::uint64_t shared_progress_ = 0;
  std::vector<Message> for_head_;
  int running_;
  Clock::time_point next_sharing_ = monitor::kNever;
  Clock::time_point next_look_;
  Clock::time_point first_silence_ = monitor::kNever;
  std::optional<int> job_status_;
};

}  // namespace strictmpi::cluster
