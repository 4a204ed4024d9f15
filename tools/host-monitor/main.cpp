// The monitor on one host of a job that a cluster's launcher has started; see cluster/agent.h. The arguments are the
// job's command line, and standard input is the socket to the rank that starts this program. That rank also hands over
// the bootstrap socket, and its socket to the launcher if it has one.

#include <sys/resource.h>

#include <csignal>

#include "cluster/agent.h"
#include "reports/output_queue.h"
#include "reports/tool_main.h"
#include "runtime/config/timeouts.h"
#include "runtime/launchers/launcher.h"
#include "runtime/launchers/own_monitor.h"

namespace strictmpi::cluster {
namespace {

constexpr int kStartingRankSocket = STDIN_FILENO;
constexpr int kBootstrapSocket = kHandedDescriptor;
constexpr int kLauncherSocket = kHandedDescriptor + 1;

std::optional<Cluster> receive_cluster() {
  const std::optional<MonitorMessage> message = receive_monitor_message(kStartingRankSocket);
  return message ? std::optional(std::get<Cluster>(*message)) : std::nullopt;
}

// A signal that ends the ranks closes their sockets, and the monitor must survive to write the reports then.
void detach() {
  if (or_throw(fork(), "cannot start") != 0) _exit(0);
  setsid();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ, SIGTSTP, SIGUSR1, SIGUSR2})
    std::signal(signal, SIG_IGN);
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

// The alarm bounds this step, since a launcher would wait for a dead host, perhaps for ever.
void leave_launcher(std::optional<int> abort_status) {
  if (abort_status) sleep_for(timeout::kLauncherForwardingOutput);
  alarm(std::chrono::ceil<std::chrono::seconds>(Clock::in_real_time(timeout::kLeavingLauncher)).count());
  try {
    disconnect_from_launcher(kLauncherSocket, abort_status);
  } catch (const std::runtime_error&) {
    // The launcher has ended the job itself, and the reports are written.
  }
}

int serve(std::vector<std::string> command) {
  detach();
  Cluster cluster = receive_cluster().value();
  Agent agent(options_from_environment(), std::move(command), cluster, Descriptor(kBootstrapSocket));
  send_monitor_message(kStartingRankSocket, protocol::Reachable{agent.address()});
  // If the other hosts' addresses do not come, one of those hosts has failed.
  const std::optional<Cluster> whole = receive_cluster();
  if (!whole) return 0;
  cluster = *whole;
  const int status = agent.run();
  reports::output_queue().flush();
  leave_launcher(agent.has_given_up_on_hosts() ? std::optional(status) : std::nullopt);
  agent.shut_down_ranks(status);
  return 0;
}

}  // namespace
}  // namespace strictmpi::cluster

int main(int argc, char** argv) {
  program_invocation_short_name = const_cast<char*>("strictmpi");
  return strictmpi::reports::run_tool([=] { return strictmpi::cluster::serve({argv + 1, argv + argc}); });
}
