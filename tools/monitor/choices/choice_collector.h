// Takes the choices that this host's ranks have put into their rings (runtime/protocol/choices.h).
#pragma once

#include <map>

#include "runtime/protocol/choices.h"
#include "runtime/transport/job_memory.h"

namespace strictmpi::monitor {

class ChoiceCollector {
 public:
  explicit ChoiceCollector(const JobMemory& memory) : memory_(memory) {}

  // The result is empty if the rank has logged nothing new.
  protocol::ChoiceLog take(int rank);

 private:
  const JobMemory& memory_;
  std::map<int, Mapping> rings_;
};

}  // namespace strictmpi::monitor
