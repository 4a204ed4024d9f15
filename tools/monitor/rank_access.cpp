#include "monitor/rank_access.h"

#include <csignal>

#include "monitor/hangs/running_stack.h"
#include "runtime/transport/shared_memory.h"

namespace strictmpi::monitor {

void RankAccess::deliver_commands(int rank) {
  ring_service_doorbell(slot(rank));
}

void RankAccess::command_all_to_end() {
  for (int rank = 0; rank < size(); ++rank) {
    slot(rank).commands.must_end = true;
    deliver_commands(rank);
  }
}

void RankAccess::release_all(Freedom freedom) {
  for (int rank = 0; rank < size(); ++rank) {
    slot(rank).commands.freedom = std::max(slot(rank).commands.freedom.load(), freedom);
    deliver_commands(rank);
  }
}

// A rank that has crashed before MPI_Init has its process id only in the crash record.
void RankAccess::kill(int rank) {
  const pid_t process = slot(rank).crash_record.is_held ? slot(rank).crash_record.process : slot(rank).pid.load();
  if (process > 0) ::kill(process, SIGKILL);
}

CodeStack RankAccess::running_stack(int rank) {
  return read_running_stack(slot(rank).pid);
}

std::uint64_t RankAccess::progress() {
  std::uint64_t sum = 0;
  for (int rank = 0; rank < size(); ++rank) sum += progress_of(rank);
  return sum;
}

}  // namespace strictmpi::monitor
