#include "mpiexec/processes.h"

#include <absl/strings/str_cat.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <filesystem>

#include "mpiexec/other_mpis.h"
#include "mpiexec/pipe.h"
#include "runtime/job/exit_status.h"
#include "runtime/job/monitor_protocol.h"

namespace strictmpi::mpiexec {
namespace {

[[noreturn]] void guard(int lifeline) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  prctl(PR_SET_NAME, "strictmpi-guard");
  setpgid(0, 0);
  dup2(lifeline, STDIN_FILENO);
  close_range(STDIN_FILENO + 1, ~0U, 0);
  char never = 0;
  TEMP_FAILURE_RETRY(read(STDIN_FILENO, &never, 1));
  kill(-getpid(), SIGKILL);
  _exit(0);
}

bool enter(const std::string& directory) {
  if (directory.empty()) return true;
  std::error_code error;
  return chdir(directory.c_str()) == 0 && setenv("PWD", std::filesystem::current_path(error).c_str(), 1) == 0;
}

std::vector<std::string> words_of(const Program& program, const Placement& placement) {
  if (!placement.is_under_gdb) return program.words;
  std::vector<std::string> words = {
      "gdb",   "-q", "-return-child-result", "-ex", "set breakpoint pending on", "-ex", "break strictmpi_on_finding",
      "--args"};
  words.insert(words.end(), program.words.begin(), program.words.end());
  return words;
}

}  // namespace

int execute_from_path(std::vector<std::string> words) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
  return errno;
}

int execute(std::vector<std::string> words) {
  const int error = execute_from_path(words);
  if (error != ENOENT || words[0].find('/') != std::string::npos) return error;
  words[0].insert(0, "./");
  return execute_from_path(std::move(words));
}

LaunchError launch_error(const std::string& program, int error) {
  return {absl::StrCat("cannot run '", program, "': ", std::generic_category().message(error)),
          error == ENOENT ? kNotFoundStatus : kCannotRunStatus};
}

void hand_place_to_program(const Launch& place) {
  const auto [rank, appnum, memory, monitor] = place;
  fcntl(memory, F_SETFD, 0);
  fcntl(monitor, F_SETFD, 0);
  setenv(kLaunchVariable, absl::StrCat(rank, ",", appnum, ",", memory, ",", monitor).c_str(), 1);
  setenv(kPmiVariable, absl::StrCat(monitor).c_str(), 1);
  lead_to_own_libraries();
}

ProcessGroup::ProcessGroup() : launcher_(getpid()) {
  sigprocmask(SIG_SETMASK, nullptr, &original_mask_);
  getrlimit(RLIMIT_NOFILE, &original_files_);
  const rlimit raised{original_files_.rlim_max, original_files_.rlim_max};
  setrlimit(RLIMIT_NOFILE, &raised);
  // Orphans of the ranks become ours, so that none is left a zombie where nothing else would reap it.
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  Pipe lifeline = Pipe::open();
  guard_ = or_throw(fork(), "cannot start a process");
  if (guard_ == 0) guard(lifeline.reader.get());
  setpgid(guard_, guard_);
  lifeline_ = std::move(lifeline.writer);
}

ProcessGroup::~ProcessGroup() {
  signal(SIGKILL);
  while (TEMP_FAILURE_RETRY(waitpid(-guard_, nullptr, 0)) > 0) {
  }
}

void ProcessGroup::signal(int number) const {
  kill(-guard_, number);
}

void ProcessGroup::become(const Program& program, const Placement& placement, const Child& ends, int failure) const {
  if (!placement.is_under_gdb) setpgid(0, guard_);
  // This covers a rank that leaves the group, and a guard that is killed along with mpiexec.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != launcher_) _exit(kCannotRunStatus);

  if (!placement.is_under_gdb) {
    dup2(placement.input, STDIN_FILENO);
    dup2(ends.output.get(), STDOUT_FILENO);
    dup2(ends.errors.get(), STDERR_FILENO);
  }
  for (const auto& [name, value] : program.environment) setenv(name.c_str(), value.c_str(), 1);
  hand_place_to_program({placement.rank, placement.appnum, placement.memory, ends.control.get()});
  setrlimit(RLIMIT_NOFILE, &original_files_);
  sigprocmask(SIG_SETMASK, &original_mask_, nullptr);

  const int error = enter(program.directory) ? execute(words_of(program, placement)) : errno;
  TEMP_FAILURE_RETRY(write(failure, &error, sizeof error));
  _exit(kCannotRunStatus);
}

Child ProcessGroup::spawn(const Program& program, const Placement& placement) {
  const std::string doing = absl::StrCat("cannot start rank ", placement.rank);
  int sockets[2];
  or_throw(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets), doing);
  Child ours{.pid = 0, .control = Descriptor(sockets[0]), .output = {}, .errors = {}};
  Child theirs{.pid = 0, .control = Descriptor(sockets[1]), .output = {}, .errors = {}};
  for (Descriptor Child::*stream : {&Child::output, &Child::errors}) {
    Pipe pipe = Pipe::open();
    make_nonblocking(pipe.reader);
    ours.*stream = std::move(pipe.reader);
    theirs.*stream = std::move(pipe.writer);
  }

  // It closes without a word if the program starts.
  Pipe failure = Pipe::open();
  ours.pid = or_throw(fork(), doing);
  if (ours.pid == 0) become(program, placement, theirs, failure.writer.get());
  failure.writer = {};
  int error = 0;
  if (TEMP_FAILURE_RETRY(read(failure.reader.get(), &error, sizeof error)) <= 0) return ours;
  throw launch_error(words_of(program, placement)[0], error);
}

}  // namespace strictmpi::mpiexec
