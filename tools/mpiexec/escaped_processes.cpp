#include "mpiexec/escaped_processes.h"

#include <absl/strings/str_cat.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "runtime/base/own_processes.h"
#include "runtime/config/launch_variable.h"

namespace strictmpi::mpiexec {
namespace {

bool was_started_with_marker(pid_t process, const std::string& job_marker) {
  const std::string assignment = absl::StrCat(kLaunchVariable, "=");
  std::ifstream environment(absl::StrCat("/proc/", process, "/environ"));
  for (std::string variable; std::getline(environment, variable, '\0');) {
    if (variable.starts_with(assignment)) return variable.ends_with(job_marker);
  }
  return false;
}

}  // namespace

std::set<pid_t> find_escaped_processes(const std::string& job_marker, pid_t group) {
  std::set<pid_t> escaped;
  for (const pid_t process : processes_of_this_user()) {
    if (getpgid(process) != group && was_started_with_marker(process, job_marker)) escaped.insert(process);
  }
  return escaped;
}

std::set<pid_t> kill_escaped_processes(const std::string& job_marker, pid_t group) {
  std::set<pid_t> killed;
  for (bool has_found_more = true; std::exchange(has_found_more, false);) {
    for (const pid_t process : find_escaped_processes(job_marker, group)) {
      kill(process, SIGKILL);
      has_found_more |= killed.insert(process).second;
    }
  }
  return killed;
}

}  // namespace strictmpi::mpiexec
