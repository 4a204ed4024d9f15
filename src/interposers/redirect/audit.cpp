// mpiexec names this library in LD_AUDIT, so the loader asks it about each library that a rank is to load. It answers
// with one of ours for MPICH's, whatever the search path says. Preloading would instead capture every MPI function,
// even in a program for another ABI.

#include <link.h>

#include "interposers/redirect/static_tls.h"
#include "interposers/redirect/system.h"
#include "runtime/job/exit_status.h"
#include "runtime/job/launch_variable.h"

namespace strictmpi::redirect {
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

// LD_AUDIT has its path, perhaps among others.
std::string_view own_folder() {
  std::string_view paths = variable("LD_AUDIT");
  paths = {paths.data(), std::min(paths.find("libstrictmpi_redirect.so"), paths.size())};
  paths.remove_prefix(paths.rfind(':') + 1);
  return paths;
}

// A program can also ask for a link such as libmpi.so, which only its target tells from another MPI's.
Text real_file_name(const char* path) {
  const std::string_view file = file_name_of(path);
  const bool is_link = file.starts_with("libmpi") && file.ends_with(".so") && file != path;
  return {is_link ? file_name_of(real_path(path)) : file};
}

char* redirected(const char* name) {
  const char* own = own_library_for(real_file_name(name));
  if (own == nullptr) return const_cast<char*>(name);
  // The loader holds its lock, and has copied the last answer by the time that it asks again.
  static Text path;
  path.assign({own_folder(), own});
  return path.c_str();
}

// A process that a rank starts after it has initialized MPI has no launch variable, and is none of our business.
void stop_if_other_mpi(const char* path) {
  const Text file = real_file_name(path);
  const std::string_view launch = variable(kLaunchVariable);
  // One of ours that was found through a link keeps that name.
  if (launch.empty() || own_library_for(file) != nullptr) return;
  for (const std::string_view other : kOtherMpis) {
    if (!std::string_view(file).starts_with(other)) continue;
    Text message{"strictmpi: rank "};
    message.append(leading_number(launch));
    message.append(
        Text{" loads another MPI, ", path,
             ", so it cannot be checked; rebuild it with StrictMPI's mpicc, or link it dynamically against MPICH\n"});
    exit_with(kFindingStatus, message);
  }
}

}  // namespace
}  // namespace strictmpi::redirect

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
extern "C" {

unsigned la_version(unsigned /*of_loader*/) {
  return 1;
}

char* la_objsearch(const char* name, std::uintptr_t* /*cookie*/, unsigned /*stage*/) {
  return strictmpi::redirect::redirected(name);
}

unsigned la_objopen(link_map* library, Lmid_t /*space*/, std::uintptr_t* /*cookie*/) {
  strictmpi::redirect::stop_if_other_mpi(library->l_name);
  if (strictmpi::redirect::is_starting) strictmpi::redirect::make_room_for_static_tls(*library);
  return 0;
}

void la_activity(std::uintptr_t* /*cookie*/, unsigned change) {
  if (change == LA_ACT_CONSISTENT) strictmpi::redirect::is_starting = false;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop
