#pragma once

#include <map>

#include "monitor/roster.h"

namespace strictmpi::cluster {

// The ranks of this host, which come in by the door.
class LocalRanks : public monitor::Roster {
 public:
  struct Event {
    enum class Kind { kNotice, kOtherMpi, kSilence };

    int rank;
    Kind kind;
    Notice notice = {};
  };

  LocalRanks(const JobMemory& memory, RankSet ranks, Descriptor door);

  // It is readable when there may be an event.
  int descriptor() const { return events_.get(); }
  // In the order in which things happened, which tells the first rank that died from those that followed.
  std::optional<Event> next_event();

  void answer(int rank, const Notice& notice) override;
  std::uint64_t progress() override;
  void wake_all() const;

  // Tells those that wait, and those that come to ask, the job's status. The rest are killed after a while.
  void dismiss(int status);

 private:
  struct Connection {
    Descriptor socket;
    Descriptor process;
  };

  void watch(int descriptor, int rank);
  void admit(int socket);
  Event listen_to(int rank);

  const RankSet ranks_;
  const Descriptor events_;
  Descriptor door_;
  // By their descriptors.
  std::map<int, Descriptor> strangers_;
  std::map<int, Connection> connections_;
};

}  // namespace strictmpi::cluster
