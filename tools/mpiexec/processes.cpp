#include "mpiexec/processes.h"

#include <absl/strings/str_cat.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <filesystem>

#include "mpiexec/escaped_processes.h"
#include "mpiexec/other_mpis.h"
#include "mpiexec/pipe.h"
#include "runtime/base/system_calls.h"
#include "runtime/config/exit_status.h"
#include "runtime/protocol/monitor_protocol.h"

namespace strictmpi::mpiexec {
namespace {

[[noreturn]] void guard(int liveness_pipe, const std::string& job_marker) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  prctl(PR_SET_NAME, "strictmpi-guard");
  setpgid(0, 0);
  dup2(liveness_pipe, STDIN_FILENO);
  close_descriptors_from(STDIN_FILENO + 1);
  char never = 0;
  TEMP_FAILURE_RETRY(read(STDIN_FILENO, &never, 1));
  kill_escaped_processes(job_marker, getpid());
  kill(-getpid(), SIGKILL);
  _exit(0);
}

// What mpiexec was started with. It changes both for itself during its first job.
struct OriginalSettings {
  OriginalSettings() {
    sigprocmask(SIG_SETMASK, nullptr, &signal_mask);
    getrlimit(RLIMIT_NOFILE, &files);
  }

  sigset_t signal_mask{};
  rlimit files{};
};

const OriginalSettings& original_settings() {
  static const OriginalSettings settings;
  return settings;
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

void export_launch_to_program(const Launch& place) {
  fcntl(place.memory.number, F_SETFD, 0);
  fcntl(place.monitor.number, F_SETFD, 0);
  setenv(kLaunchVariable, launch_text(place).c_str(), 1);
  setenv(kPmiVariable, absl::StrCat(place.monitor.number).c_str(), 1);
  redirect_to_own_libraries();
}

ProcessGroup::ProcessGroup(int memory)
    : launcher_(getpid()), memory_(CheckedDescriptor::of(memory)), job_marker_(job_marker(memory_, launcher_)) {
  const rlimit raised{original_settings().files.rlim_max, original_settings().files.rlim_max};
  setrlimit(RLIMIT_NOFILE, &raised);
  // Orphans of the ranks become ours, so that none is left a zombie where nothing else would reap it.
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  Pipe liveness_pipe = Pipe::open();
  guard_ = or_throw(fork(), "cannot start a process");
  if (guard_ == 0) guard(liveness_pipe.reader.get(), job_marker_);
  setpgid(guard_, guard_);
  liveness_pipe_ = std::move(liveness_pipe.writer);
}

ProcessGroup::~ProcessGroup() {
  kill(-guard_, SIGKILL);
  while (TEMP_FAILURE_RETRY(waitpid(-guard_, nullptr, 0)) > 0) {
  }
  for (const pid_t process : killed_outside_) TEMP_FAILURE_RETRY(waitpid(process, nullptr, 0));
}

// The group comes last, since SIGKILL takes the guard with it.
void ProcessGroup::signal(int number) {
  if (!has_gdb_ && number == SIGKILL) {
    killed_outside_.merge(kill_escaped_processes(job_marker_, guard_));
  } else if (!has_gdb_) {
    for (const pid_t process : find_escaped_processes(job_marker_, guard_)) kill(process, number);
  }
  kill(-guard_, number);
}

void ProcessGroup::exec_rank(const Program& program, const Placement& placement, const Child& ends, int failure) const {
  if (!placement.is_under_gdb) setpgid(0, guard_);
  // The parent-death signal covers a rank that leaves the group, and a guard that is killed along with mpiexec.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != launcher_) _exit(kCannotRunStatus);

  if (!placement.is_under_gdb) {
    dup2(placement.input, STDIN_FILENO);
    dup2(ends.output.get(), STDOUT_FILENO);
    dup2(ends.errors.get(), STDERR_FILENO);
  }
  export_position_as_other_launchers(placement.world_rank, placement.world_size);
  for (const auto& [name, value] : program.environment) setenv(name.c_str(), value.c_str(), 1);
  const CheckedDescriptor monitor = CheckedDescriptor::of(ends.control.get());
  export_launch_to_program({placement.rank, placement.appnum, monitor, memory_, launcher_});
  setrlimit(RLIMIT_NOFILE, &original_settings().files);
  sigprocmask(SIG_SETMASK, &original_settings().signal_mask, nullptr);

  const int error = enter(program.directory) ? execute(words_of(program, placement)) : errno;
  TEMP_FAILURE_RETRY(write(failure, &error, sizeof error));
  _exit(kCannotRunStatus);
}

Child ProcessGroup::spawn(const Program& program, const Placement& placement) {
  const std::string doing = absl::StrCat("cannot start rank ", placement.rank);
  has_gdb_ |= placement.is_under_gdb;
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

  // The child writes errno to this pipe if the program cannot start. A successful exec closes the pipe with no data.
  Pipe failure = Pipe::open();
  ours.pid = or_throw(fork(), doing);
  if (ours.pid == 0) exec_rank(program, placement, theirs, failure.writer.get());
  failure.writer = {};
  int error = 0;
  if (TEMP_FAILURE_RETRY(read(failure.reader.get(), &error, sizeof error)) <= 0) return ours;
  throw launch_error(words_of(program, placement)[0], error);
}

}  // namespace strictmpi::mpiexec
