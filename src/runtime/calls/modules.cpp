#include "runtime/calls/modules.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sys/auxv.h>
#include <climits>
#include <cstring>
#include <deque>
#include <map>

#include "runtime/base/no_destructor.h"
#include "runtime/calls/unwinding.h"

namespace strictmpi {

namespace {

char program_path[PATH_MAX];

// The loader has no name for the program itself. Under Valgrind only the first link leads to the program, but that link
// disappears when the main thread exits.
[[gnu::constructor]] void read_program_path() {
  for (const char* link : {"/proc/self/exe", "/proc/thread-self/exe"}) {
    if (readlink(link, program_path, sizeof program_path - 1) > 0) return;
  }
}

Bytes build_id_of(const dl_phdr_info& module) {
  for (const auto& segment : std::span(module.dlpi_phdr, module.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    const Count alignment = segment.p_align == 8 ? 8 : 4;
    auto next = static_cast<Address>(module.dlpi_addr + segment.p_vaddr);
    for (const Address end = next + static_cast<Count>(segment.p_memsz); next < end;) {
      const auto& note = *pointer_to<const ElfW(Nhdr)>(next);
      const Address name = next + Count{sizeof note};
      const Address content = round_up(name + note.n_namesz, alignment);
      if (note.n_type == NT_GNU_BUILD_ID && std::strcmp(pointer_to<const char>(name), ELF_NOTE_GNU) == 0)
        return {pointer_to(content), note.n_descsz};
      next = round_up(content + note.n_descsz, alignment);
    }
  }
  return {};
}

// std::filesystem::canonical would call malloc, which MPI_Abort avoids.
std::string resolve_module_path(const char* path) {
  char resolved[PATH_MAX];
  return realpath(path, resolved) != nullptr ? resolved : path;
}

class ModuleFiles {
 public:
  const ModuleFile* of(const PlaceInModule& place) {
    Latest& latest = by_loaders_path_[place.path];
    const std::uint64_t unloaded = modules_unloaded();
    if (latest.file != nullptr && latest.as_of == unloaded) return latest.file;
    latest.as_of = unloaded;
    if (latest.file != nullptr && latest.file->version == version_of_module(place.build_id, latest.file->path))
      return latest.file;
    const std::string path = resolve_module_path(place.path);
    return latest.file = &all_.emplace_back(ModuleFile{path, version_of_module(place.build_id, path)});
  }

 private:
  struct Latest {
    const ModuleFile* file = nullptr;
    // The value of modules_unloaded() when `file` was checked. Another build can be loaded from the same path only
    // after an unload.
    std::uint64_t as_of = 0;
  };

  std::map<std::string, Latest> by_loaders_path_;
  std::deque<ModuleFile> all_;
};

PlaceInModule place_of(Address address) {
  return find_module(address).value_or(PlaceInModule{"", address});
}

// The loader lists itself among the libraries that the program starts with, and appends any that is loaded later.
bool is_listed_before_loader(const char* path) {
  struct Search {
    const char* path;
    bool is_found = false;
  };
  auto look_until_loader = [](dl_phdr_info* module, std::size_t /*size*/, void* argument) {
    auto& search = *static_cast<Search*>(argument);
    search.is_found |= module->dlpi_name == search.path;
    return module->dlpi_addr == getauxval(AT_BASE) ? 1 : 0;
  };
  Search search{path};
  return dl_iterate_phdr(look_until_loader, &search) != 0 && search.is_found;
}

}  // namespace

std::optional<PlaceInModule> find_module(Address address) {
  auto claim_if_inside = [](dl_phdr_info* module, std::size_t /*size*/, void* argument) {
    auto& sought = *static_cast<PlaceInModule*>(argument);
    const auto offset = static_cast<std::uintptr_t>(sought.offset) - module->dlpi_addr;
    for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || offset - segment.p_vaddr >= segment.p_memsz) continue;
      sought = {*module->dlpi_name != '\0' ? module->dlpi_name : program_path, static_cast<Address>(offset),
                static_cast<Address>(segment.p_vaddr), static_cast<Address>(segment.p_vaddr + segment.p_memsz),
                build_id_of(*module)};
      return 1;
    }
    return 0;
  };
  PlaceInModule place{nullptr, address};
  return dl_iterate_phdr(claim_if_inside, &place) != 0 ? std::optional(place) : std::nullopt;
}

std::string version_of_module(Bytes build_id, const std::string& path) {
  if (!build_id.empty())
    return absl::BytesToHexString({reinterpret_cast<const char*>(build_id.data()), build_id.size()});
  struct stat file {};
  stat(path.c_str(), &file);
  return absl::StrCat(file.st_size, " ", file.st_mtim.tv_sec, ".", file.st_mtim.tv_nsec);
}

PinnedAddress pin(Address address) {
  const PlaceInModule place = place_of(address);
  return {singleton<ModuleFiles>().of(place), place.offset};
}

bool is_in_c_library(Address address) {
  const std::string_view path = place_of(address).path;
  // Before glibc 2.34, threads start in a library of their own.
  return path.ends_with("/libc.so.6") || path.ends_with("/libpthread.so.0");
}

bool is_in_program(Address address) {
  return std::string_view(place_of(address).path) == program_path;
}

bool can_be_unloaded(Address address) {
  return !is_listed_before_loader(place_of(address).path) && !is_in_program(address) && !is_in_c_library(address);
}

}  // namespace strictmpi
