// An agent's connections to the ranks of its host. Each rank connects to the bootstrap socket, proves that it knows the
// job's secret, and is handed the shared memory. The bootstrap socket is closed once all ranks have connected.
#pragma once

#include <map>

#include "monitor/rank_access.h"

namespace strictmpi::cluster {

class LocalRanks : public monitor::RankAccess {
 public:
  struct Event {
    enum class Kind { kMonitorMessage, kOtherMpi, kDisconnected };

    int rank;
    Kind kind;
    MonitorMessage monitor_message = {};
  };

  LocalRanks(const JobMemory& memory, RankSet ranks, Descriptor listener);

  // The descriptor is readable when there may be an event.
  int descriptor() const { return events_.get(); }
  // Returns events in the order in which they happened, which distinguishes the first rank that died from those that
  // followed. Never waits for an event.
  std::optional<Event> next_event();

  void answer(int rank, const MonitorMessage& monitor_message) override;
  std::uint64_t progress() override;
  void wake_all() const;

  // Sends the job's status to the ranks that have exited, and commands the others to exit. Ranks that have not done so
  // after a while are killed.
  void shut_down(int status);

 private:
  struct Connection {
    Descriptor socket;
    Descriptor process;
  };

  void watch(int descriptor, int rank);
  void register_connection(int socket);
  Event read_event(int rank);

  const RankSet ranks_;
  const Descriptor events_;
  Descriptor listener_;
  // Connections whose rank is not known yet, by descriptor.
  std::map<int, Descriptor> unidentified_;
  std::map<int, Connection> connections_;
};

}  // namespace strictmpi::cluster
