#include "monitor/debug_info/fortran_names.h"

#include <algorithm>

namespace strictmpi::monitor {
namespace {

// Returns the procedure, and then the procedure and the module around it.
std::vector<Dwarf_Die> scopes_around(Dwarf_Die procedure) {
  Dwarf_Die origin = origin_of(procedure);
  Dwarf_Die* around = nullptr;
  const int count = dwarf_getscopes_die(&origin, &around);
  const std::unique_ptr<Dwarf_Die, decltype(&std::free)> owned(around, std::free);
  std::vector<Dwarf_Die> scopes{procedure};
  for (int index = 1; index + 1 < count; ++index) scopes.push_back(around[index]);
  return scopes;
}

// Returns the name that USE gives to what it imports.
std::string local_name_of(Dwarf_Die import) {
  const std::string name = string_attribute(import, DW_AT_name);
  return name.empty() ? string_attribute(referred_to(import, DW_AT_import).value_or(import), DW_AT_name) : name;
}

}  // namespace

void FortranNames::search(Dwarf_Die scope, const std::string& name, const Definitions& modules,
                          std::set<std::string>& seen, std::vector<Dwarf_Die>& found) {
  for (const Dwarf_Die child : children_of(origin_of(scope))) {
    const int tag = tag_of(child);
    const std::optional<Dwarf_Die> imported = referred_to(child, DW_AT_import);
    if (tag == DW_TAG_imported_declaration && imported && local_name_of(child) == name) found.push_back(*imported);
    // A module's own import lists the names that it changes.
    if (tag == DW_TAG_lexical_block || tag == DW_TAG_imported_module) search(child, name, modules, seen, found);
    if (tag != DW_TAG_imported_module || !imported) continue;
    auto renames_it = [&](Dwarf_Die each) {
      return string_attribute(referred_to(each, DW_AT_import).value_or(each), DW_AT_name) == name;
    };
    const auto used = modules.find(string_attribute(*imported, DW_AT_name));
    if (used != modules.end() && std::ranges::none_of(children_of(child), renames_it) &&
        seen.insert(used->first).second)
      search(used->second, name, modules, seen, found);
  }
  if (tag_of(scope) == DW_TAG_lexical_block) return;
  for (const auto& [variable, block] : variables_of(scope)) {
    const std::string own_name = string_attribute(variable, DW_AT_name);
    if (own_name == name || own_name == "__result_" + name) found.push_back(variable);
  }
}

std::vector<Dwarf_Die> FortranNames::find(const Module& module, Dwarf_Die procedure, const std::string& name) {
  const auto [modules, is_new] = modules_.try_emplace(&module);
  for (const Dwarf_Die unit : is_new ? module.units() : std::vector<Dwarf_Die>()) {
    for (const Dwarf_Die child :
         is_in_fortran(with_functions(unit)) ? children_of(with_functions(unit)) : std::vector<Dwarf_Die>()) {
      if (tag_of(child) == DW_TAG_module && !has_attribute(child, DW_AT_declaration))
        modules->second.emplace(string_attribute(child, DW_AT_name), child);
    }
  }
  std::vector<Dwarf_Die> found;
  for (const Dwarf_Die scope : scopes_around(procedure)) {
    std::set<std::string> seen;
    if (found.empty()) search(scope, name, modules->second, seen, found);
  }
  return found;
}

}  // namespace strictmpi::monitor
