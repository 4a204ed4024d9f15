// mpiexec names this library in LD_AUDIT, so the loader asks it about each library that a rank is to load. It answers
// with one of ours for MPICH's, whatever the search path says. Preloading would instead capture every MPI function,
// even in a program for another ABI.

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "interposers/redirect/static_tls.h"
#include "runtime/job/exit_status.h"
#include "runtime/job/launch_variable.h"

namespace strictmpi {
namespace {

struct Redirection {
  std::string_view name;
  const char* own;
};

constexpr Redirection kRedirections[] = {
    {"libmpi_abi.so.1", "libmpi_abi.so.1"},
    {"libmpi.so.12", "libstrictmpi_mpich.so"},
    {"libmpich.so.12", "libstrictmpi_mpich.so"},
    {"libmpifort.so.12", "libstrictmpi_mpichfort.so"},
    {"libmpichfort.so.12", "libstrictmpi_mpichfort.so"},
};

constexpr std::string_view kOtherMpis[] = {"libmpi.so.", "libmpich.so."};

// The libraries that the program starts with are being loaded.
bool is_starting = true;

std::string_view file_name_of(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

// The file can have further version numbers.
const char* own_library_for(std::string_view file) {
  for (const auto& [name, own] : kRedirections) {
    if (file.starts_with(name) && (file.size() == name.size() || file[name.size()] == '.')) return own;
  }
  return nullptr;
}

// The loader holds its lock, and has copied the last answer by the time that it asks again.
char* beside_this_library(const char* file) {
  static char path[PATH_MAX];
  Dl_info self{};
  dladdr(path, &self);
  const std::string_view own = self.dli_fname;
  std::snprintf(path, sizeof path, "%.*s%s", static_cast<int>(own.size() - file_name_of(own).size()), own.data(), file);
  return path;
}

// A program can also ask for a link such as libmpi.so, which only its target tells from another MPI's.
std::string_view real_file_name(const char* path, char (&real)[PATH_MAX]) {
  const std::string_view file = file_name_of(path);
  const bool is_link = file.starts_with("libmpi") && file.ends_with(".so") && file != path;
  return is_link && realpath(path, real) != nullptr ? file_name_of(real) : file;
}

// A process that a rank starts after it has initialized MPI has no launch variable, and is none of our business.
void stop_if_other_mpi(const char* path) {
  char real[PATH_MAX];
  const std::string_view file = real_file_name(path, real);
  const char* launch = std::getenv(kLaunchVariable);
  for (const std::string_view other : kOtherMpis) {
    if (!file.starts_with(other) || launch == nullptr) continue;
    dprintf(STDERR_FILENO,
            "strictmpi: rank %d loads another MPI, %s, so it cannot be checked; rebuild it with StrictMPI's mpicc, or "
            "link it dynamically against MPICH\n",
            std::atoi(launch), path);
    _exit(kFindingStatus);
  }
}

}  // namespace
}  // namespace strictmpi

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
extern "C" {

unsigned la_version(unsigned /*of_loader*/) {
  return 1;
}

char* la_objsearch(const char* name, std::uintptr_t* /*cookie*/, unsigned /*stage*/) {
  char real[PATH_MAX];
  const char* own = strictmpi::own_library_for(strictmpi::real_file_name(name, real));
  return own != nullptr ? strictmpi::beside_this_library(own) : const_cast<char*>(name);
}

unsigned la_objopen(link_map* library, Lmid_t /*space*/, std::uintptr_t* /*cookie*/) {
  strictmpi::stop_if_other_mpi(library->l_name);
  if (strictmpi::is_starting) strictmpi::make_room_for_static_tls(*library);
  return 0;
}

void la_activity(std::uintptr_t* /*cookie*/, unsigned change) {
  if (change == LA_ACT_CONSISTENT) strictmpi::is_starting = false;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop
