// The monitor of a program that was started without mpiexec. Its arguments are that program's command line, and its
// standard input is the socket to it. It also inherits the job's memory.

#include <fcntl.h>

#include <csignal>

#include "mpiexec/supervisor.h"
#include "reports/output.h"
#include "runtime/job/exit_status.h"
#include "runtime/job/own_monitor.h"

namespace strictmpi::monitor {
namespace {

constexpr int kSocket = STDIN_FILENO;

void detach_and_serve(std::vector<std::string> command) {
  const JobMemory memory{Descriptor(kHandedDescriptor)};
  Monitor monitor(options_from_environment(), {std::move(command), 1});
  if (or_throw(fork(), "cannot start") != 0) _exit(0);
  // What ends the program closes the socket, and the report is written then.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ, SIGTSTP}) std::signal(signal, SIG_IGN);
  unsetenv("STRICTMPI_REPORT");

  Descriptor socket(or_throw(fcntl(kSocket, F_DUPFD_CLOEXEC, 0), "cannot start"));
  const int status = mpiexec::Supervisor(monitor, memory, mpiexec::Tagging::kNone).adopt(std::move(socket));
  send_notice(kSocket, notice::Exit{monitor.finish(status)});
}

}  // namespace
}  // namespace strictmpi::monitor

int main(int argc, char** argv) {
  program_invocation_short_name = const_cast<char*>("strictmpi");
  try {
    strictmpi::monitor::detach_and_serve({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    strictmpi::reports::say(error.what());
    return strictmpi::kUsageStatus;
  }
}
