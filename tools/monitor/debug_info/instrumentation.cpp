#include "monitor/debug_info/instrumentation.h"

#include <algorithm>

namespace strictmpi::monitor {
namespace {

// The functions that a link adds: the start-up code, the static parts of the C library and of libgcc, and the hooks.
// Two underscores mark a reserved name, but gfortran also gives them to a module's procedures.
bool is_added_by_link(std::string_view name) {
  constexpr std::string_view kNames[] = {
      "_start",      "_init",  "_fini",         "_dl_relocate_static_pie", "register_tm_clones", "deregister_tm_clones",
      "frame_dummy", "atexit", "at_quick_exit", "pthread_atfork"};
  const bool is_clangs_constructor = name.find(".module_ctor") != name.npos;
  return std::ranges::count(kNames, name) > 0 || is_clangs_constructor ||
         (name.starts_with("__") && name.find("_MOD_") == name.npos);
}

bool is_instrumented_or_hook(Dwarf_Die unit) {
  return producer_of(with_functions(unit)).find(" -fsanitize=thread") != std::string::npos ||
         string_attribute(unit, DW_AT_name).find("src/interposers/hooks/") != std::string::npos;
}

}  // namespace

bool is_wholly_instrumented(Module& module) {
  auto is_covered = [&](const auto& function) {
    const std::optional<Dwarf_Die> unit = module.unit_at(function.first);
    return unit ? is_instrumented_or_hook(*unit) : is_added_by_link(function.second);
  };
  return !module.units().empty() && std::ranges::all_of(module.function_symbols(), is_covered);
}

}  // namespace strictmpi::monitor
