#include "checks/state/tools.h"

#include <algorithm>

#include "checks/reports/reporter.h"
#include "generated/catalogue.h"

namespace strictmpi::checks {

std::vector<ToolInitialization>& tool_initializations() {
  return singleton<std::vector<ToolInitialization>>();
}

// MPI's own level may raise that of MPI_T.
void thread_may_call_tools() {
  auto allows_this_thread = [](const ToolInitialization& each) {
    return each.level >= ThreadLevel::kSerialized || each.thread == this_thread_tag();
  };
  if (std::ranges::any_of(tool_initializations(), allows_this_thread)) return;
  if (job().thread_level >= ThreadLevel::kSerialized || job().open_sessions > 0) return;
  const ToolInitialization& first = tool_initializations().front();
  report(problem::ThreadNotMain{current_function(), name_of(first.level), first.call});
}

void tools_were_finalized() {
  for (const ToolInitialization& each : tool_initializations()) report(problem::ToolNotFinalized{each.call});
}

}  // namespace strictmpi::checks
