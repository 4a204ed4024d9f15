#pragma once

#include <algorithm>
#include <deque>

#include "cluster/messages.h"
#include "runtime/network/network.h"

namespace strictmpi::cluster {

// Carries messages of any length to the hosts' monitors, its own included, and notices which have fallen silent.
class HostLinks {
 public:
  struct Received {
    int host;
    Message message;
  };

  // The other hosts' addresses may be filled in later. Throws std::runtime_error.
  HostLinks(const Cluster& cluster, Clock::duration timeout);

  // Empty if there is only one host.
  std::string address() const { return network_ ? network_->fabric().address() : ""; }

  void send(int host, const Message& message);
  void send_to_others(const Message& message);
  std::optional<Received> receive();
  bool has_received() const { return !inbox_.empty(); }
  // It leaves other messages for receive(). None if the deadline comes first.
  std::optional<Message> await(const std::function<bool(const Message&)>& is_wanted, Clock::time_point deadline);
  void await_delivery(Clock::time_point deadline);

  // For poll(): what to wait for, and at most until when.
  std::pair<int, Clock::time_point> prepare_to_wait();

  // True if it is time for a sign of life.
  bool beat();
  std::vector<int> silent_hosts() const;
  // Nothing more is sent there, or waited for.
  void give_up_on(int host);
  bool has_given_up() const { return std::ranges::any_of(links_, &Link::is_given_up); }

 private:
  struct Link {
    // Pieces of messages, each behind a byte that says whether it is the last.
    std::deque<std::string> unsent;
    std::string partial;
    int missed_beats = 0;
    bool is_given_up = false;
  };

  void exchange();
  void commit_backlog();
  void wait(Clock::time_point deadline);

  const int own_host_;
  const Clock::duration beat_interval_;
  const int most_missed_beats_;
  std::unique_ptr<Network> network_;
  std::vector<Link> links_;
  std::set<int> backlogged_;
  std::deque<Received> inbox_;
  Clock::time_point next_beat_;
};

}  // namespace strictmpi::cluster
