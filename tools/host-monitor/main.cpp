// The monitor on one host of a job that a cluster's launcher has started. Its arguments are the job's command line, and
// its standard input is the socket to the rank that starts it. It is handed the door, and any socket to the launcher.

#include <sys/resource.h>

#include <csignal>
#include <thread>

#include "cluster/agent.h"
#include "reports/output.h"
#include "runtime/job/exit_status.h"
#include "runtime/job/own_monitor.h"
#include "runtime/launchers/launcher.h"

namespace strictmpi::cluster {
namespace {

constexpr int kStarter = STDIN_FILENO;
constexpr int kDoor = kHandedDescriptor;
constexpr int kLauncherSocket = kHandedDescriptor + 1;
constexpr std::chrono::milliseconds kTimeToForwardOutput{300};
constexpr unsigned kSecondsToPart = 20;

std::optional<Cluster> hear_of_cluster() {
  const std::optional<Notice> notice = receive_notice(kStarter);
  return notice ? std::optional(std::get<Cluster>(*notice)) : std::nullopt;
}

// What ends the ranks closes their sockets, and the reports are written then.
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

// A launcher would wait for a dead host, perhaps for ever.
void part(std::optional<int> abort_status) {
  if (abort_status) std::this_thread::sleep_for(kTimeToForwardOutput);
  alarm(kSecondsToPart);
  try {
    part_from_launcher(kLauncherSocket, abort_status);
  } catch (const std::runtime_error&) {
    // The launcher has ended the job itself, and the reports are written.
  }
}

void serve(std::vector<std::string> command) {
  detach();
  Cluster cluster = hear_of_cluster().value();
  Agent agent(options_from_environment(), std::move(command), cluster, Descriptor(kDoor));
  send_notice(kStarter, notice::Reachable{agent.address()});
  // Without the others' addresses, one of them has failed.
  const std::optional<Cluster> whole = hear_of_cluster();
  if (!whole) return;
  cluster = *whole;
  const int status = agent.run();
  part(agent.has_given_up_on_hosts() ? std::optional(status) : std::nullopt);
  agent.dismiss_ranks(status);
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
