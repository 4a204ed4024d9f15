#pragma once

#include "monitor/hangs/deadlocks.h"
#include "monitor/roster.h"

namespace strictmpi::monitor {

// Has the sends of a stall released, and keeps its finding back until they have been received. If one never is, that
// is the real mistake, and it gets a finding of its own.
class Releases {
 public:
  Releases(Monitor& monitor, Roster& roster) : monitor_(monitor), roster_(roster) {}

  void release(Stall stall);
  void note_delivered(std::uint32_t order);
  // For a job that has ended before it could show what became of the messages.
  void report_undecided();

 private:
  struct Pending {
    int senders;
    Finding finding;
  };

  Monitor& monitor_;
  Roster& roster_;
  std::uint32_t last_order_ = 0;
  std::map<std::uint32_t, Pending> pending_;
};

}  // namespace strictmpi::monitor
