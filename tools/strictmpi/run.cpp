// Stands between a cluster's launcher and one rank, as mpiexec stands above its own.

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

#include "generated/catalogue.h"
#include "mpiexec/other_mpis.h"
#include "mpiexec/processes.h"
#include "reports/output.h"
#include "runtime/job/exit_status.h"
#include "runtime/launchers/gathering.h"
#include "runtime/launchers/launcher.h"
#include "runtime/transport/job_memory.h"
#include "strictmpi/commands.h"

namespace strictmpi::command {
namespace {

[[noreturn]] void become(const std::vector<std::string>& words) {
  const mpiexec::LaunchError failure = mpiexec::launch_error(words.front(), mpiexec::execute(words));
  reports::say(failure.what());
  _exit(failure.status);
}

// Signals that are meant for the rank go on to it. Returns its wait status.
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
    mpiexec::hand_place_to_program(place);
    become(words);
  }
  int wait_status = 0;
  while (waitpid(child, &wait_status, WNOHANG) != child) {
    const int signal = sigwaitinfo(&signals, nullptr);
    if (signal > 0 && signal != SIGCHLD) kill(child, signal);
  }
  return wait_status;
}

// Answers that the rank no longer took come first.
int settle(int monitor, int wait_status) {
  send_notice(monitor, notice::Exit{WEXITSTATUS(wait_status), WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0});
  while (const std::optional<Notice> answer = receive_notice(monitor)) {
    if (const auto* exit = std::get_if<notice::Exit>(&*answer)) return exit->status;
  }
  return kFindingStatus;
}

}  // namespace

int run(std::vector<std::string> words) {
  if (launch()) become(words);
  const std::optional<int> rank = rank_by_launcher();
  if (!rank) {
    note_if_started_apart();
    words.insert(words.begin(), {mpiexec::installation_prefix() / "bin/mpiexec", "--"});
    become(words);
  }

  const Launch place = gather_under_launcher(*rank, words);
  const int wait_status = run_child(words, place);
  const JobMemory memory{Descriptor(place.memory_descriptor)};
  if (memory.slot(*rank).phase == Phase::kStarting && mpiexec::has_own_mpi({.words = words})) {
    reports::say(phrase::other_mpi(*rank, phrase::linked_in(words.front())));
    send_notice(place.monitor_descriptor, notice::EndJob{kFindingStatus});
  }
  return settle(place.monitor_descriptor, wait_status);
}

}  // namespace strictmpi::command
