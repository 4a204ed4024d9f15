#include "runtime/base/own_processes.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "runtime/base/system_calls.h"

namespace strictmpi {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator(); entry.increment(error)) {
    entries.push_back(entry->path());
  }
  return entries;
}

}  // namespace

std::vector<pid_t> processes_of_this_user() {
  std::vector<pid_t> processes;
  for (const fs::path& folder : entries_of("/proc")) {
    pid_t process = 0;
    if (absl::SimpleAtoi(folder.filename().string(), &process) && is_owned_by_this_user(folder))
      processes.push_back(process);
  }
  return processes;
}

Descriptor open_process(pid_t process) {
  return Descriptor(static_cast<int>(syscall(kPidfdOpenCall, process, 0)));
}

std::vector<fs::path> open_files_of(pid_t process) {
  return entries_of(absl::StrCat("/proc/", process, "/fd"));
}

bool is_owned_by_this_user(const fs::path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && status.st_uid == geteuid();
}

}  // namespace strictmpi
