#include "interposers/redirect/preloading.h"

#include <cstdint>

#include "interposers/heap/other_allocators.h"
#include "interposers/redirect/redirections.h"
#include "interposers/redirect/system.h"
#include "runtime/config/launch_variable.h"

namespace strictmpi::redirect {
namespace {

struct StartingLibraries {
  bool has_mpi = false;
  bool has_libc = false;
  bool has_mpi_after_libc = false;
  bool has_other_allocator = false;
  bool may_load_mpi = false;
  // A sanitizer has to come first, and a restart would escape Valgrind or the loader's own command line.
  bool forbids_restart = false;
};
constinit StartingLibraries starting;

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != text.npos;
}

bool names_symbol(const link_map& program, std::string_view name) {
  std::uintptr_t strings = 0;
  std::size_t bytes = 0;
  for (const ElfW(Dyn)* entry = program.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
    if (entry->d_tag == DT_STRSZ) bytes = entry->d_un.d_val;
  }
  // The loader relocates the entry only if the dynamic section is writable.
  if (strings < program.l_addr) strings += program.l_addr;
  return contains({reinterpret_cast<const char*>(strings), bytes}, name);
}

// Shells and other tools of the system can load libraries too, but not MPI.
void note_program(const link_map& program) {
  const Text path = real_path("/proc/self/exe");
  const bool is_tool = std::string_view(path).starts_with("/usr/bin/") || std::string_view(path).starts_with("/bin/");
  starting.may_load_mpi = contains(path, "bin/python") || (!is_tool && names_symbol(program, "dlopen"));
  starting.forbids_restart = contains(path, "/ld-") || names_symbol(program, "__sanitizer_get_");
}

}  // namespace

void note_starting_library(const link_map& library, std::string_view file) {
  if (*library.l_name == '\0') return note_program(library);
  const bool is_mpi = is_own_c_library(file);
  starting.has_mpi |= is_mpi;
  starting.has_mpi_after_libc |= is_mpi && starting.has_libc;
  starting.has_libc |= file.starts_with("libc.so");
  starting.has_other_allocator |= heap::is_other_allocator(file);
  starting.forbids_restart |= (contains(file, "san.so") && !contains(file, "ubsan")) || contains(file, "vgpreload");
}

void preload_tracker_if_needed() {
  const std::string_view preloaded = variable("LD_PRELOAD");
  const std::string_view wish = variable("STRICTMPI_TRACK_HEAP");
  const bool is_wanted = !variable(kLaunchVariable).empty() && (wish.empty() || wish == "yes");
  const bool is_needed =
      starting.has_mpi ? starting.has_mpi_after_libc || starting.has_other_allocator : starting.may_load_mpi;
  if (!is_wanted || !is_needed || starting.forbids_restart || contains(preloaded, heap::kTrackerFile)) return;
  Text setting{"LD_PRELOAD=", starting.has_other_allocator ? heap::kOperatorsFile : "", ":", heap::kTrackerFile, ":",
               preloaded};
  if (std::string_view(setting).ends_with(preloaded)) restart_with(setting.c_str());
}

}  // namespace strictmpi::redirect
