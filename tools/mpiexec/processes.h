#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <csignal>
#include <stdexcept>

#include "mpiexec/command_line.h"
#include "runtime/base/descriptor.h"
#include "runtime/job/launch.h"

namespace strictmpi::mpiexec {

// A program that could not be started.
class LaunchError : public std::runtime_error {
 public:
  LaunchError(const std::string& text, int status) : std::runtime_error(text), status(status) {}

  const int status;
};

// Both return the error. The second also looks in the working directory, as other MPIs' launchers do.
int execute_from_path(std::vector<std::string> words);
int execute(std::vector<std::string> words);
LaunchError launch_error(const std::string& program, int error);

// Makes the program that this process becomes a rank.
void hand_place_to_program(const Launch& place);

// Our ends of a rank's connections.
struct Child {
  pid_t pid;
  Descriptor control;
  Descriptor output;
  Descriptor errors;
};

struct Placement {
  int rank;
  int appnum;
  int memory;
  // Its standard input.
  int input;
  // It keeps our terminal and our process group.
  bool is_under_gdb;
};

// The ranks and whatever they start, in a process group of their own. Its leader is a guard, which kills the group
// when mpiexec is gone, however it went.
class ProcessGroup {
 public:
  // It notes the signal mask and the limit on open files, which the ranks get, and then raises the limit.
  ProcessGroup();
  ProcessGroup(const ProcessGroup&) = delete;
  ~ProcessGroup();

  // Throws LaunchError or std::system_error.
  Child spawn(const Program& program, const Placement& placement);
  void signal(int number) const;

 private:
  [[noreturn]] void become(const Program& program, const Placement& placement, const Child& ends, int failure) const;

  sigset_t original_mask_{};
  rlimit original_files_{};
  pid_t launcher_;
  pid_t guard_;
  Descriptor lifeline_;
};

}  // namespace strictmpi::mpiexec
