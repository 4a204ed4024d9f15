// How the monitor reaches a job's ranks: answers go over a rank's socket, and commands go through its slot in shared
// memory. The default implementations serve ranks on this host, and cluster/head.h overrides them for other hosts.
#pragma once

#include "runtime/protocol/monitor_protocol.h"
#include "runtime/transport/job_memory.h"

namespace strictmpi::monitor {

class RankAccess {
 public:
  explicit RankAccess(const JobMemory& memory) : memory_(memory) {}
  virtual ~RankAccess() = default;

  int size() const { return memory_.size(); }
  RankSlot& slot(int rank) const { return memory_.slot(rank); }
  const JobMemory& memory() const { return memory_; }

  virtual void answer(int rank, const MonitorMessage& message) = 0;
  // Wakes the rank's service thread, which carries out the commands in the rank's slot.
  virtual void deliver_commands(int rank);
  void command_all_to_end();
  void release_all(Freedom freedom);
  virtual void kill(int rank);
  virtual CodeStack running_stack(int rank);
  // Returns a counter that changes whenever a rank consumes a packet.
  virtual std::uint64_t progress();
  // Returns the name of the rank's host, or an empty string if the job has one host.
  virtual std::string host_of(int /*rank*/) const { return ""; }

 protected:
  std::uint64_t progress_of(int rank) const { return slot(rank).inbox.head() + slot(rank).packets_from_network; }

 private:
  const JobMemory& memory_;
};

}  // namespace strictmpi::monitor
