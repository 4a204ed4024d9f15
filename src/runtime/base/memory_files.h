// Anonymous files in memory (memfd). Such a file has no path, and disappears with its last holder. Another process can
// open it only through /proc, which the kernel allows only to the same user.
#pragma once

#include <sys/types.h>

#include <vector>

#include "runtime/base/descriptor.h"

namespace strictmpi {

Descriptor create_memory_file(const std::string& name);

// Opens the memory files of this name that the process `holder` has open.
std::vector<Descriptor> open_memory_files(pid_t holder, const std::string& name);

// Opens the memory files of this name that any of this user's processes has open.
std::vector<Descriptor> open_memory_files(const std::string& name);

}  // namespace strictmpi
