// The monitor of a program that was started without mpiexec. The arguments are that program's command line, and
// standard input is the socket to the program. The job's shared memory is inherited as kHandedDescriptor.

#include <fcntl.h>

#include <csignal>

#include "mpiexec/supervisor.h"
#include "reports/output_queue.h"
#include "reports/tool_main.h"
#include "runtime/base/own_processes.h"
#include "runtime/launchers/own_monitor.h"

namespace strictmpi::monitor {
namespace {

constexpr int kSocket = STDIN_FILENO;

int detach_and_serve(std::vector<std::string> command) {
  const JobMemory memory{Descriptor(kHandedDescriptor)};
  Monitor monitor(options_from_environment(), {std::move(command), 1});
  memory.set_scheduled(monitor.schedule().is_active());
  mpiexec::AdoptedRank rank{Descriptor(or_throw(fcntl(kSocket, F_DUPFD_CLOEXEC, 0), "cannot start")),
                            open_process(getppid())};
  if (const pid_t detached = or_throw(fork(), "cannot start"); detached != 0) {
    memory.set_monitor(detached);
    _exit(0);
  }
  // A signal that ends the program closes the socket, and the monitor must survive to write the reports then.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ, SIGTSTP}) std::signal(signal, SIG_IGN);
  unset_variables_of_one_job();

  const int program_status = mpiexec::Supervisor(monitor, memory, {}).adopt(rank);
  const int status = monitor.finish(program_status);
  reports::output_queue().flush();
  send_monitor_message(rank.socket.get(), protocol::Exit{status});
  return 0;
}

}  // namespace
}  // namespace strictmpi::monitor

int main(int argc, char** argv) {
  program_invocation_short_name = const_cast<char*>("strictmpi");
  return strictmpi::reports::run_tool([=] { return strictmpi::monitor::detach_and_serve({argv + 1, argv + argc}); });
}
