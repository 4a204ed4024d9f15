// Starts the ranks' processes, and makes sure that none of them outlives mpiexec.
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <csignal>
#include <set>
#include <stdexcept>

#include "mpiexec/command_line.h"
#include "runtime/base/descriptor.h"
#include "runtime/config/launch.h"

namespace strictmpi::mpiexec {

// A program that could not be started.
class LaunchError : public std::runtime_error {
 public:
  LaunchError(const std::string& text, int status) : std::runtime_error(text), status(status) {}

  const int status;
};

// The two functions replace this process with the program, and return errno if that fails. execute() also looks in the
// working directory, as other MPIs' launchers do.
int execute_from_path(std::vector<std::string> words);
int execute(std::vector<std::string> words);
LaunchError launch_error(const std::string& program, int error);

// Sets up the environment and descriptors so that the program which this process executes next becomes a rank.
void export_launch_to_program(const Launch& place);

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
  // The rank within its MPI_COMM_WORLD, which differs for a spawned process.
  int world_rank;
  int world_size;
  // The descriptor that becomes the rank's standard input.
  int input;
  // A rank under gdb keeps our terminal and our process group.
  bool is_under_gdb;
};

// The ranks and whatever they start, in a process group of their own. The group's leader is a guard process, which
// kills the group when mpiexec has ended, in whatever way. Signals also reach ranks that have left the group.
class ProcessGroup {
 public:
  // Saves the signal mask and the limit on open files, which the ranks get, and then raises our own limit.
  explicit ProcessGroup(int memory);
  ProcessGroup(const ProcessGroup&) = delete;
  ~ProcessGroup();

  // Throws LaunchError or std::system_error.
  Child spawn(const Program& program, const Placement& placement);
  void signal(int number);

 private:
  [[noreturn]] void exec_rank(const Program& program, const Placement& placement, const Child& ends, int failure) const;

  pid_t launcher_;
  CheckedDescriptor memory_;
  std::string job_marker_;
  pid_t guard_;
  // The processes under gdb are outside the group, and are the user's to end.
  bool has_gdb_ = false;
  std::set<pid_t> killed_outside_;
  // The write end of a pipe that is never written to. The guard reads end-of-file when mpiexec has ended.
  Descriptor liveness_pipe_;
};

}  // namespace strictmpi::mpiexec
