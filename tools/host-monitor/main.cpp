// The monitor on one host of a job that a cluster's launcher has started. Its arguments are the job's command line, and
// its standard input is the socket to the rank that starts it. It also inherits the door.

#include <sys/resource.h>

#include <csignal>

#include "cluster/agent.h"
#include "reports/output.h"
#include "runtime/job/exit_status.h"
#include "runtime/job/own_monitor.h"

namespace strictmpi::cluster {
namespace {

constexpr int kStarter = STDIN_FILENO;

std::optional<Cluster> hear_of_cluster() {
  const std::optional<Notice> notice = receive_notice(kStarter);
  return notice ? std::optional(std::get<Cluster>(*notice)) : std::nullopt;
}

// What ends the ranks closes their sockets, and the reports are written then.
void detach() {
  // A pipe of the program's must not stay open for our sake.
  close_range(kHandedDescriptor + 1, ~0U, 0);
  if (or_throw(fork(), "cannot start") != 0) _exit(0);
  setsid();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ, SIGTSTP, SIGUSR1, SIGUSR2})
    std::signal(signal, SIG_IGN);
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

void serve(std::vector<std::string> command) {
  detach();
  Cluster cluster = hear_of_cluster().value();
  Agent agent(options_from_environment(), std::move(command), cluster, Descriptor(kHandedDescriptor));
  send_notice(kStarter, notice::Reachable{agent.address()});
  // Without the others' addresses, one of them has failed.
  const std::optional<Cluster> whole = hear_of_cluster();
  if (!whole) return;
  cluster = *whole;
  agent.run();
}

}  // namespace
}  // namespace strictmpi::cluster

int main(int argc, char** argv) {
  program_invocation_short_name = const_cast<char*>("strictmpi");
  try {
    strictmpi::cluster::serve({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    strictmpi::reports::say(error.what());
    return strictmpi::kUsageStatus;
  }
}
