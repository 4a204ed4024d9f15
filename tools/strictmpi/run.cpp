// `strictmpi run` sits between a cluster's launcher and one rank, and does for that rank what mpiexec does for its own:
// it connects to the host's monitor, starts the program with our libraries, and reports how the program ended. Without
// a launcher, it runs the program under mpiexec.

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

#include "generated/catalogue.h"
#include "mpiexec/other_mpis.h"
#include "mpiexec/processes.h"
#include "reports/output.h"
#include "reports/output_queue.h"
#include "runtime/config/exit_status.h"
#include "runtime/launchers/bootstrap.h"
#include "runtime/launchers/launcher.h"
#include "runtime/transport/job_memory.h"
#include "strictmpi/commands.h"

namespace strictmpi::command {
namespace {

[[noreturn]] void exec_or_exit(const std::vector<std::string>& words) {
  const mpiexec::LaunchError failure = mpiexec::launch_error(words.front(), mpiexec::execute(words));
  reports::print_diagnostic(failure.what());
  reports::output_queue().flush();
  _exit(failure.status);
}

// Runs the rank, and forwards signals to it. Returns the rank's wait status.
int run_child(const std::vector<std::string>& words, const Launch& place) {
  sigset_t signals;
  sigset_t original;
  sigemptyset(&signals);
  for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}) sigaddset(&signals, number);
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &signals, &original);

  const pid_t child = or_throw(fork(), "cannot start a process");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &original, nullptr);
    mpiexec::export_launch_to_program(place);
    exec_or_exit(words);
  }
  int wait_status = 0;
  while (waitpid(child, &wait_status, WNOHANG) != child) {
    const int signal = sigwaitinfo(&signals, nullptr);
    if (signal > 0 && signal != SIGCHLD) kill(child, signal);
  }
  return wait_status;
}

// Sends the monitor the rank's exit, and returns the job's status. Answers that the rank has left unread are skipped.
int exchange_exit_status(int monitor, int wait_status) {
  send_monitor_message(monitor,
                       protocol::Exit{WEXITSTATUS(wait_status), WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0});
  while (const std::optional<MonitorMessage> answer = receive_monitor_message(monitor)) {
    if (const auto* exit = std::get_if<protocol::Exit>(&*answer)) return exit->status;
  }
  return kFindingStatus;
}

}  // namespace

int run(std::vector<std::string> words) {
  if (launch()) exec_or_exit(words);
  const std::optional<int> rank = rank_by_launcher();
  if (!rank) {
    warn_if_started_without_pmi();
    words.insert(words.begin(), {mpiexec::installation_prefix() / "bin/mpiexec", "--"});
    exec_or_exit(words);
  }

  const Launch place = bootstrap_under_launcher(*rank, words);
  const int wait_status = run_child(words, place);
  const JobMemory memory{Descriptor(place.memory.number)};
  if (memory.slot(*rank).phase == Phase::kStarting && mpiexec::has_own_mpi({.words = words})) {
    reports::print_diagnostic(phrase::other_mpi(*rank, phrase::linked_in(words.front())));
    send_monitor_message(place.monitor.number, protocol::EndJob{kFindingStatus});
  }
  return exchange_exit_status(place.monitor.number, wait_status);
}

}  // namespace strictmpi::command
