#include <fcntl.h>
#include <csignal>

#include "mpiexec/hand_over.h"
#include "mpiexec/supervisor.h"
#include "reports/output.h"
#include "runtime/job/exit_status.h"

namespace strictmpi::mpiexec {
namespace {

// If one were closed, the next descriptor that we open would take its place.
void open_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

int supervise(const CommandLine& line, monitor::Monitor& monitor) {
  try {
    const JobMemory memory = JobMemory::create(line.size());
    return Supervisor(monitor, memory, line.tagging).run(line.programs);
  } catch (const LaunchError& error) {
    reports::say(error.what());
    return error.status;
  } catch (const std::exception& error) {
    reports::say(error.what());
    return kCannotRunStatus;
  }
}

int run(const CommandLine& line) {
  if (line.action != CommandLine::Action::kRun) {
    const bool wants_help = line.action == CommandLine::Action::kHelp;
    reports::write_all(STDOUT_FILENO, wants_help ? help_text() : "mpiexec (StrictMPI) " STRICTMPI_VERSION "\n");
    return 0;
  }
  for (const auto& [variable, value] : line.environment) setenv(variable.c_str(), value.c_str(), 1);
  hand_over_if_on_other_hosts(line);
  // The reports are ours: an MPI program that a rank starts must not write over them.
  unsetenv("STRICTMPI_REPORT");
  // A limit on the size of files is then an error that can be told, like a full disk.
  const auto file_limit_action = std::signal(SIGXFSZ, SIG_IGN);
  monitor::Monitor monitor(line.options, {line.command(), line.size()});
  std::signal(SIGXFSZ, file_limit_action);
  return monitor.finish(supervise(line, monitor));
}

}  // namespace
}  // namespace strictmpi::mpiexec

int main(int argc, char** argv) {
  strictmpi::mpiexec::open_standard_streams();
  try {
    return strictmpi::mpiexec::run(strictmpi::mpiexec::parse_command_line({argv + 1, argv + argc}));
  } catch (const std::exception& error) {
    strictmpi::reports::say(error.what());
    return strictmpi::kUsageStatus;
  }
}
