#pragma once

#include "cluster/host_links.h"
#include "monitor/referee.h"

namespace strictmpi::cluster {

// The monitor of the whole job. It reaches every rank, even on its own host, through that host's agent.
class Head : private monitor::Roster {
 public:
  // Throws for a bad suppression file or report path.
  Head(const Options& options, std::vector<std::string> command, const Cluster& cluster, const JobMemory& memory,
       HostLinks& links);

  // It ignores the messages that are for agents.
  void take(int host, const Message& message);
  // Does what is due, and returns when to call it again.
  Clock::time_point attend();

  // For a deputy: writes the reports of a job whose head is among the hosts that it has lost.
  void succeed(const std::string& earlier_findings, const std::vector<int>& lost);

 private:
  struct Loss {
    int sender;
    int receiver;
    Clock::time_point due;
  };

  void answer(int rank, const Notice& notice) override;
  void deliver_orders(int rank) override;
  void kill(int rank) override;
  CodeStack running_stack(int rank) override;
  std::uint64_t progress() override;
  std::string host_of(int rank) const override;

  void hear(int host, const message::Update& update);
  void hear(int host, const message::Findings& findings);
  void hear(int host, const message::Crashed& crashed);
  void hear(int host, const message::Silent& silent);
  void hear(int host, const message::FromRank& from);
  void hear(int host, const message::Left& left);
  void hear(int /*host*/, const auto& /*for_agents*/) {}

  std::string keep_name(const notice::Name& request);
  void take_findings(const std::string& report);
  void report_vanishing();
  void lose_hosts(int witness, const std::vector<int>& lost);
  void report_loss(int witness, const std::vector<int>& lost, const std::string& evidence);
  Clock::time_point inform_deputy();
  Clock::time_point attend_to_ending();
  void finish();

  const Cluster& cluster_;
  HostLinks& links_;
  monitor::Monitor monitor_;
  monitor::Referee referee_;
  std::vector<std::uint64_t> progress_;
  std::map<std::string, std::string> names_;
  RankSet left_;

  std::optional<message::Left> first_vanished_;
  Clock::time_point vanishing_due_ = monitor::kNever;
  std::optional<Loss> loss_;

  Count findings_with_deputy_ = 0;
  Clock::time_point next_word_to_deputy_;
  std::optional<Clock::time_point> ending_since_;
  bool has_ordered_end_ = false;
  bool has_finished_ = false;
};

}  // namespace strictmpi::cluster
