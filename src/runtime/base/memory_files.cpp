#include "runtime/base/memory_files.h"

#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "runtime/base/own_processes.h"
#include "runtime/base/standard_streams.h"

namespace strictmpi {

Descriptor create_memory_file(const std::string& name) {
  const StandardStreamsReserved reserved;
  return Descriptor(or_throw(memfd_create(name.c_str(), MFD_CLOEXEC), "cannot create shared memory"));
}

std::vector<Descriptor> open_memory_files(pid_t holder, const std::string& name) {
  const std::filesystem::path shown_as = absl::StrCat("/memfd:", name, " (deleted)");
  const StandardStreamsReserved reserved;
  std::vector<Descriptor> files;
  for (const std::filesystem::path& link : open_files_of(holder)) {
    std::error_code error;
    if (std::filesystem::read_symlink(link, error) != shown_as || !is_owned_by_this_user(link)) continue;
    if (Descriptor file{open(link.c_str(), O_RDWR | O_CLOEXEC)}) files.push_back(std::move(file));
  }
  return files;
}

std::vector<Descriptor> open_memory_files(const std::string& name) {
  std::vector<Descriptor> files;
  for (const pid_t process : processes_of_this_user()) {
    std::ranges::move(open_memory_files(process, name), std::back_inserter(files));
  }
  return files;
}

}  // namespace strictmpi
