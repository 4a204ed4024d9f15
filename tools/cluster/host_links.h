// Carries messages of any length between the monitors of a job's hosts, over the same network layer that the ranks use,
// and counts missed heartbeats to notice lost hosts. Sending never blocks, and a host can send to itself.
#pragma once

#include <algorithm>
#include <deque>

#include "cluster/messages.h"
#include "runtime/network/network.h"

namespace strictmpi::cluster {

class HostLinks {
 public:
  struct Received {
    int host;
    Message message;
  };

  // The other hosts' addresses may be filled into `cluster` later. Throws std::runtime_error.
  HostLinks(const Cluster& cluster, Clock::duration timeout);

  // Returns this monitor's network address, or an empty string if there is only one host.
  std::string address() const { return network_ ? network_->fabric().address() : ""; }

  void send(int host, const Message& message);
  void send_to_others(const Message& message);
  std::optional<Received> receive();
  bool has_received() const { return !inbox_.empty(); }
  // Waits for a wanted message, and leaves the others for receive(). Returns nullopt if the deadline comes first.
  std::optional<Message> await(const std::function<bool(const Message&)>& is_wanted, Clock::time_point deadline);
  void await_delivery(Clock::time_point deadline);

  // Returns the descriptor to poll, or -1, and the time by which to stop waiting.
  std::pair<int, Clock::time_point> prepare_to_wait();

  // Returns true if a heartbeat is due, which the caller must then send.
  bool advance_heartbeat();
  // Returns the hosts from which nothing has arrived within the timeout.
  std::vector<int> silent_hosts() const;
  // Stops sending to the host and waiting for it.
  void give_up_on(int host);
  bool has_given_up() const { return std::ranges::any_of(links_, &Link::is_given_up); }

 private:
  struct Link {
    // Fragments of messages, each behind a byte that says whether it is its message's last.
    std::deque<std::string> unsent;
    std::string partial;
    int missed_heartbeats = 0;
    bool is_given_up = false;
  };

  void exchange();
  void commit_backlog();
  void wait(Clock::time_point deadline);

  const int own_host_;
  const Clock::duration heartbeat_interval_;
  const int most_missed_heartbeats_;
  std::unique_ptr<Network> network_;
  std::vector<Link> links_;
  std::set<int> backlogged_;
  std::deque<Received> inbox_;
  Clock::time_point next_heartbeat_;
};

}  // namespace strictmpi::cluster
