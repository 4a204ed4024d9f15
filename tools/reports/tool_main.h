// The start-up and exit code that mpiexec, strictmpi and the monitors share.
#pragma once

#include <functional>

namespace strictmpi::reports {

// Runs the body of a tool, even if the process was started with closed standard streams or a small stack. Prints any
// exception, flushes the output, and returns the exit status.
int run_tool(const std::function<int()>& body);

}  // namespace strictmpi::reports
