#include "mpiexec/other_mpis.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <sys/socket.h>

#include <array>
#include <filesystem>

#include "monitor/debug_info/module.h"

namespace strictmpi::mpiexec {
namespace {

namespace fs = std::filesystem;

void put_first(const char* variable, const char* separator, const std::string& entry) {
  const char* given = std::getenv(variable);
  setenv(variable, (given != nullptr && *given != '\0' ? absl::StrCat(entry, separator, given) : entry).c_str(), 1);
}

fs::path file_of(const Program& program) {
  const std::string& name = program.words[0];
  const char* path = std::getenv("PATH");
  if (name.find('/') == std::string::npos && path != nullptr) {
    for (const absl::string_view folder : absl::StrSplit(path, ':')) {
      std::error_code error;
      if (fs::path file = fs::path(std::string(folder)) / name; fs::is_regular_file(file, error)) return file;
    }
  }
  return fs::path(program.directory) / name;
}

}  // namespace

// mpiexec is one folder below the prefix, and the monitor of a program that was started alone is two below.
fs::path installation_prefix() {
  const fs::path above = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  return above.filename() == "libexec" ? above.parent_path() : above;
}

void redirect_to_own_libraries() {
  const fs::path prefix = installation_prefix();
  // The folder has no other libraries.
  put_first("LD_LIBRARY_PATH", ":", prefix / "libexec/strictmpi/lib");
  put_first("LD_AUDIT", ":", prefix / "lib/libstrictmpi_redirect.so");
  // With an auditor, the C library's last clean-up frees a block that it has not allocated.
  put_first("VALGRIND_OPTS", " ", "--run-libc-freeres=no");
  // VALGRIND_OPTS has no way to quote a space.
  const std::string rules = prefix / "libexec/strictmpi/valgrind.supp";
  if (rules.find(' ') == std::string::npos) put_first("VALGRIND_OPTS", " ", "--suppressions=" + rules);
}

void export_position_as_other_launchers(int rank, int size) {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_NODE_RANK",
                           "PMI_RANK", "MPI_LOCALRANKID"})
    setenv(name, absl::StrCat(rank).c_str(), 1);
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE", "PMI_SIZE", "MPI_LOCALNRANKS"})
    setenv(name, absl::StrCat(size).c_str(), 1);
}

bool has_pmi_greeting(int socket) {
  constexpr std::string_view kGreeting = "cmd=";
  std::array<char, kGreeting.size()> start{};
  recv(socket, start.data(), start.size(), MSG_PEEK | MSG_DONTWAIT);
  return std::string_view(start.data(), start.size()) == kGreeting;
}

// A profiler has an MPI_Init too, but calls another library's.
bool has_own_mpi(const Program& program) {
  const monitor::Module module(file_of(program));
  return module.defines("MPI_Init") == true && module.defines("PMPI_Init") != false;
}

}  // namespace strictmpi::mpiexec
