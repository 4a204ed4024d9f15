// The loader's auditor. mpiexec names this library in LD_AUDIT, so the loader consults it about each library that a
// rank is to load. The auditor substitutes one of our libraries for another MPI's, whatever the search path says.
// Preloading would instead capture every MPI function, even in a program for another ABI.

#include <link.h>

#include <cstdint>
#include <utility>

#include "interposers/redirect/preloading.h"
#include "interposers/redirect/redirections.h"
#include "interposers/redirect/static_tls.h"
#include "interposers/redirect/system.h"
#include "runtime/config/exit_status.h"
#include "runtime/config/launch_variable.h"

namespace strictmpi::redirect {
namespace {

constexpr std::string_view kOtherMpis[] = {"libmpi.so.", "libmpich.so."};

// Whether the loader is still loading the libraries that the program starts with.
bool is_starting = true;

// The name by which the program has asked for the C library that is being loaded.
constinit std::string_view latest_request;

std::string_view file_name_of(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

// LD_AUDIT holds this library's path, perhaps among others.
std::string_view own_folder() {
  std::string_view paths = variable("LD_AUDIT");
  paths = {paths.data(), std::min(paths.find("libstrictmpi_redirect.so"), paths.size())};
  paths.remove_prefix(paths.rfind(':') + 1);
  return paths;
}

// A program can also ask for a symbolic link such as libmpi.so, and only the link's target shows which MPI that is.
Text real_file_name(const char* path) {
  const std::string_view file = file_name_of(path);
  const bool is_link = file.starts_with("libmpi") && file.ends_with(".so") && file != path;
  return {is_link ? file_name_of(real_path(path)) : file};
}

char* redirected(const char* name) {
  const Redirection* redirection = redirection_of(real_file_name(name));
  if (redirection == nullptr) return const_cast<char*>(name);
  // The loader holds its lock, and has copied the last answer by the time that it asks again.
  static Text path;
  path.assign({own_folder(), redirection->own});
  if (redirection->is_c_library) latest_request = redirection->name;
  return path.c_str();
}

// The loader would bind the functions of both ABIs to the library that came first.
void stop_if_second_abi(std::string_view file) {
  static Text first;
  if (!is_own_c_library(file)) return;
  const std::string_view requested = latest_request.empty() ? file : latest_request;
  if (!std::string_view(first).empty()) {
    exit_with(kFindingStatus, Text{"strictmpi: this process loads both ", first, " and ", requested,
                                   ", which have different ABIs; build all its parts for one MPI\n"});
  }
  first.assign({requested});
  latest_request = {};
}

// A process that a rank starts after it has initialized MPI has no launch variable, and may use any MPI.
void stop_if_other_mpi(const char* path) {
  const Text file = real_file_name(path);
  const std::string_view launch = variable(kLaunchVariable);
  // A library of ours that was found through a link keeps the link's name.
  if (launch.empty() || redirection_of(file) != nullptr) return;
  for (const std::string_view other : kOtherMpis) {
    if (!std::string_view(file).starts_with(other)) continue;
    Text message{"strictmpi: rank "};
    message.append(leading_number(launch));
    message.append(Text{" loads another MPI, ", path,
                        ", so it cannot be checked; rebuild it with StrictMPI's mpicc, or link it dynamically against "
                        "MPICH or Open MPI\n"});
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
  using namespace strictmpi::redirect;
  stop_if_other_mpi(library->l_name);
  stop_if_second_abi(file_name_of(library->l_name));
  if (!is_starting) return 0;
  make_room_for_static_tls(*library);
  note_starting_library(*library, file_name_of(library->l_name));
  return 0;
}

void la_activity(std::uintptr_t* /*cookie*/, unsigned change) {
  using namespace strictmpi::redirect;
  if (change == LA_ACT_CONSISTENT && std::exchange(is_starting, false)) preload_tracker_if_needed();
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop
