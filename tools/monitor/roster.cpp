#include "monitor/roster.h"

#include <csignal>

#include "monitor/hangs/running_stack.h"
#include "runtime/transport/shared_memory.h"

namespace strictmpi::monitor {

void Roster::deliver_orders(int rank) {
  ring_service_bell(slot(rank));
}

void Roster::order_all_to_end() {
  for (int rank = 0; rank < size(); ++rank) {
    slot(rank).orders.must_end = true;
    deliver_orders(rank);
  }
}

// It can have crashed before MPI_Init.
void Roster::kill(int rank) {
  const pid_t process = slot(rank).remains.is_held ? slot(rank).remains.process : slot(rank).pid.load();
  if (process > 0) ::kill(process, SIGKILL);
}

CodeStack Roster::running_stack(int rank) {
  return read_running_stack(slot(rank).pid);
}

std::uint64_t Roster::progress() {
  std::uint64_t sum = 0;
  for (int rank = 0; rank < size(); ++rank) sum += progress_of(rank);
  return sum;
}

}  // namespace strictmpi::monitor
