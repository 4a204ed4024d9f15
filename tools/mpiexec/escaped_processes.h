// Finds the processes of a job that have left its process group, as happens to a rank that is started through `timeout`
// or `setsid`. They are recognized by the job marker at the end of the launch variable in /proc/PID/environ.
#pragma once

#include <sys/types.h>

#include <set>
#include <string>

namespace strictmpi::mpiexec {

std::set<pid_t> find_escaped_processes(const std::string& job_marker, pid_t group);

// Kills the escaped processes, and any that they start meanwhile. Returns all that were killed.
std::set<pid_t> kill_escaped_processes(const std::string& job_marker, pid_t group);

}  // namespace strictmpi::mpiexec
