#include "checks/memory/native_frees.h"

#include <algorithm>

#include "checks/memory/imports.h"

namespace strictmpi::checks {

bool imports_native_frees() {
  auto is_native_free = [](std::string_view name) {
    constexpr std::string_view kPrefixes[] = {"dallocx", "sdallocx", "rallocx", "xallocx", "free_sized", "tc_", "mi_"};
    return std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
  };
  const std::vector<LoadedName> modules = loaded_modules();
  auto is_allocator = [](const LoadedName& module) { return module.name.find("malloc") != std::string::npos; };
  return std::ranges::any_of(modules, is_allocator) && std::ranges::any_of(modules, [&](const LoadedName& module) {
           return !is_allocator(module) && has_import(module.name, is_native_free);
         });
}

}  // namespace strictmpi::checks
