// Starts the runs of --explore (exploration/explorer.h). Each gets the same input, and has its output kept back.
#pragma once

#include "mpiexec/command_line.h"
#include "reports/report.h"

namespace strictmpi::mpiexec {

// `arguments` are those of mpiexec, from which the command that replays a failure is made. Throws if a run cannot
// start.
reports::Report explore_job(const CommandLine& line, const std::vector<std::string>& arguments);

}  // namespace strictmpi::mpiexec
