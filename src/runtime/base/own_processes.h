// What /proc shows of this user's processes. A process can exit at any time, which is not treated as an error.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <vector>

#include "runtime/base/descriptor.h"

namespace strictmpi {

std::vector<pid_t> processes_of_this_user();

// Returns a pidfd, which becomes readable when the process has ended. The descriptor is empty if the kernel is too old.
Descriptor open_process(pid_t process);

// The links in /proc to the files that a process has open.
std::vector<std::filesystem::path> open_files_of(pid_t process);

// Permissions cannot answer this question, since the kernel lets root open every user's files.
bool is_owned_by_this_user(const std::filesystem::path& path);

}  // namespace strictmpi
