#include "runtime/calls/modules.h"

#include <link.h>
#include <unistd.h>
#include <climits>
#include <filesystem>
#include <map>

#include "runtime/base/immortal.h"

namespace strictmpi {

namespace {

char program_path[PATH_MAX];

// The loader has no name for the program itself. Valgrind makes only the first link lead to it, and that one is gone
// once the main thread is.
[[gnu::constructor]] void read_program_path() {
  for (const char* link : {"/proc/self/exe", "/proc/thread-self/exe"}) {
    if (readlink(link, program_path, sizeof program_path - 1) > 0) return;
  }
}

}  // namespace

std::optional<PlaceInModule> find_module(Address address) {
  auto claim_if_inside = [](dl_phdr_info* module, std::size_t /*size*/, void* argument) {
    auto& sought = *static_cast<PlaceInModule*>(argument);
    const auto offset = static_cast<std::uintptr_t>(sought.offset) - module->dlpi_addr;
    for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || offset - segment.p_vaddr >= segment.p_memsz) continue;
      sought = {*module->dlpi_name != '\0' ? module->dlpi_name : program_path, static_cast<Address>(offset),
                static_cast<Address>(segment.p_vaddr), static_cast<Address>(segment.p_vaddr + segment.p_memsz)};
      return 1;
    }
    return 0;
  };
  PlaceInModule place{nullptr, address};
  return dl_iterate_phdr(claim_if_inside, &place) != 0 ? std::optional(place) : std::nullopt;
}

PinnedAddress pin(Address address) {
  const PlaceInModule place = find_module(address).value_or(PlaceInModule{"", address});
  auto [known, is_new] = immortal<std::map<std::string, std::string>>().try_emplace(place.path);
  if (is_new) {
    std::error_code error;
    const std::filesystem::path path = std::filesystem::canonical(place.path, error);
    known->second = error ? place.path : path.string();
  }
  return {&known->second, place.offset};
}

bool can_be_unloaded(Address address) {
  const std::string_view path = find_module(address).value_or(PlaceInModule{"", address}).path;
  return path != program_path && !path.ends_with("/libc.so.6");
}

}  // namespace strictmpi
