#include "runtime/launchers/own_monitor.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <filesystem>

#include "runtime/base/own_processes.h"
#include "runtime/calls/location.h"

namespace strictmpi {

Descriptor start_own_monitor(const char* name, const std::vector<std::string>& command,
                             const std::vector<int>& handed) {
  const std::filesystem::path own_file = locate(reinterpret_cast<Address>(&start_own_monitor)).module;
  const std::string program = own_file.parent_path().parent_path() / "libexec/strictmpi" / name;
  int ends[2];
  or_throw(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), "cannot connect to " + program);
  Descriptor own_end(ends[0]);
  const Descriptor monitor_end(ends[1]);

  std::vector<std::string> words = command;
  words.insert(words.begin(), program);
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  // The copies are numbered above the dup2 targets, so that no dup2 overwrites one.
  const int first_unused = kHandedDescriptor + static_cast<int>(handed.size());
  std::vector<Descriptor> copies;
  copies.reserve(handed.size());
  for (const int descriptor : handed) {
    copies.emplace_back(or_throw(fcntl(descriptor, F_DUPFD_CLOEXEC, first_unused), "cannot start " + program));
  }

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, monitor_end.get(), STDIN_FILENO);
  int number = kHandedDescriptor;
  for (const Descriptor& copy : copies) posix_spawn_file_actions_adddup2(&actions, copy.get(), number++);
  // The monitor must not keep one of the program's pipes open.
  for (const std::filesystem::path& file : open_files_of(getpid())) {
    const int inherited = std::stoi(file.filename());
    if (inherited >= first_unused) posix_spawn_file_actions_addclose(&actions, inherited);
  }
  pid_t pid = 0;
  const int error = posix_spawn(&pid, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + program);

  // The monitor detaches at once, so that the program never finds a child that it did not start.
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  if (WIFEXITED(status) && WEXITSTATUS(status) != 0) throw MonitorRefused{WEXITSTATUS(status)};
  return own_end;
}

}  // namespace strictmpi
