#pragma once

#include "runtime/job/monitor_protocol.h"
#include "runtime/transport/job_memory.h"

namespace strictmpi::monitor {

// The monitor's ways to a job's ranks. As it is, it serves for those on this host.
class Roster {
 public:
  explicit Roster(const JobMemory& memory) : memory_(memory) {}
  virtual ~Roster() = default;

  int size() const { return memory_.size(); }
  RankSlot& slot(int rank) const { return memory_.slot(rank); }
  const JobMemory& memory() const { return memory_; }

  virtual void answer(int rank, const Notice& notice) = 0;
  // Has the rank heed the orders in its slot.
  virtual void deliver_orders(int rank);
  void order_all_to_end();
  virtual void kill(int rank);
  virtual CodeStack running_stack(int rank);
  // It changes whenever a rank takes a packet.
  virtual std::uint64_t progress();
  // Empty if the job has one host.
  virtual std::string host_of(int /*rank*/) const { return ""; }

 protected:
  std::uint64_t progress_of(int rank) const { return slot(rank).inbox.head() + slot(rank).packets_from_network; }

 private:
  const JobMemory& memory_;
};

}  // namespace strictmpi::monitor
