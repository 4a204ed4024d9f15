// mpiexec starts the ranks of a job on this host (supervisor.h) and is also their monitor (monitor/monitor.h). A job
// that needs other hosts is handed to a cluster's launcher instead (hand_over.h).

#include <csignal>

#include "mpiexec/exploring.h"
#include "mpiexec/hand_over.h"
#include "mpiexec/supervisor.h"
#include "reports/output.h"
#include "reports/output_queue.h"
#include "reports/tool_main.h"
#include "runtime/config/exit_status.h"

namespace strictmpi::mpiexec {
namespace {

void run_or_explore(const CommandLine& line, const std::vector<std::string>& arguments, monitor::Monitor& monitor) {
  try {
    if (line.options.explores()) return monitor.adopt(explore_job(line, arguments));
    const JobMemory memory = JobMemory::create(line.size());
    const int status = Supervisor(monitor, memory, {line.tagging}).run(line.programs);
    monitor.conclude(status);
  } catch (const LaunchError& error) {
    reports::print_diagnostic(error.what());
    monitor.conclude(error.status);
  } catch (const std::exception& error) {
    reports::print_diagnostic(error.what());
    monitor.conclude(kCannotRunStatus);
  }
}

int run(const std::vector<std::string>& arguments) {
  const CommandLine line = parse_command_line(arguments);
  if (line.action != CommandLine::Action::kRun) {
    const bool wants_help = line.action == CommandLine::Action::kHelp;
    reports::output_queue().write(STDOUT_FILENO,
                                  wants_help ? help_text() : "mpiexec (StrictMPI) " STRICTMPI_VERSION "\n");
    return 0;
  }
  for (const auto& [variable, value] : line.environment) setenv(variable.c_str(), value.c_str(), 1);
  hand_over_if_on_other_hosts(line);
  if (line.options.explores() && (line.options.gdb_rank || line.options.debug_on_error))
    throw UsageError(
        "--explore does not go with a debugger; explore first, and then debug the run that --replay repeats");
  unset_variables_of_one_job();
  // With SIGXFSZ ignored, a limit on the size of files is an error that can be reported, like a full disk.
  const auto file_limit_action = std::signal(SIGXFSZ, SIG_IGN);
  monitor::Monitor monitor(line.options, {line.command(), line.size()});
  std::signal(SIGXFSZ, file_limit_action);
  run_or_explore(line, arguments, monitor);
  return monitor.publish();
}

}  // namespace
}  // namespace strictmpi::mpiexec

int main(int argc, char** argv) {
  using namespace strictmpi;
  return reports::run_tool([=] { return mpiexec::run({argv + 1, argv + argc}); });
}
