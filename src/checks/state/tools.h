// The life cycle of the tool information interface (MPI_T), and the rules for its threads.
#pragma once

#include <vector>

#include "runtime/state/job.h"

namespace strictmpi::checks {

struct ToolInitialization {
  ThreadLevel level;
  Call call = current_call();
  const void* thread = this_thread_tag();
};

// The calls of MPI_T_init_thread that no MPI_T_finalize has matched yet.
std::vector<ToolInitialization>& tool_initializations();

// MPI_T must be initialized.
void thread_may_call_tools();
void tools_were_finalized();

}  // namespace strictmpi::checks
