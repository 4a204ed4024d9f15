#include "monitor/debug_info/names.h"

#include <algorithm>
#include <set>

#include "monitor/debug_info/type_table.h"

namespace strictmpi::monitor {
namespace {

void collect_variables(Dwarf_Die scope, std::set<const void*>& seen, std::vector<NamedVariable>& variables) {
  for (const Dwarf_Die child : children_of(scope)) {
    const int tag = tag_of(child);
    if (tag == DW_TAG_lexical_block || tag == DW_TAG_common_block) collect_variables(child, seen, variables);
    const bool is_named = tag == DW_TAG_variable || tag == DW_TAG_formal_parameter || tag == DW_TAG_constant;
    if (is_named && seen.insert(origin_of(child).addr).second) variables.push_back({child, scope});
  }
}

std::string type_name_of(Dwarf_Die variable) {
  const std::string declaration = declaration_of(variable);
  return is_in_fortran(variable) ? declaration.substr(0, declaration.find(" ::")) : declaration;
}

}  // namespace

std::vector<NamedVariable> variables_of(Dwarf_Die function) {
  std::vector<NamedVariable> variables;
  std::set<const void*> seen;
  collect_variables(function, seen, variables);
  collect_variables(origin_of(function), seen, variables);
  return variables;
}

bool is_among(Dwarf_Die variable, const std::vector<NamedVariable>& variables) {
  return std::ranges::any_of(variables, [&](const NamedVariable& each) { return each.die.addr == variable.addr; });
}

std::vector<Dwarf_Die> parameters_of(Dwarf_Die function) {
  std::vector<Dwarf_Die> parameters = children_of(origin_of(function));
  std::erase_if(parameters, [](Dwarf_Die child) {
    return tag_of(child) != DW_TAG_formal_parameter || has_attribute(child, DW_AT_artificial);
  });
  return parameters;
}

std::optional<Dwarf_Die> unambiguous(const std::vector<Dwarf_Die>& variables) {
  auto differs = [&](Dwarf_Die each) { return type_name_of(each) != type_name_of(variables.back()); };
  return variables.empty() || std::ranges::any_of(variables, differs) ? std::nullopt : std::optional(variables.back());
}

void GlobalNames::collect(Dwarf_Die scope, const std::string& prefix, Index& index) {
  for (const Dwarf_Die child : children_of(scope)) {
    const int tag = tag_of(child);
    if (tag != DW_TAG_namespace && tag != DW_TAG_variable) continue;
    const std::string name = string_attribute(child, DW_AT_name);
    if (tag == DW_TAG_namespace) collect(child, name + "::", index);
    if (tag == DW_TAG_variable) index[name].push_back(child);
    if (tag == DW_TAG_variable && !prefix.empty()) index[prefix + name].push_back(child);
  }
}

std::optional<Dwarf_Die> GlobalNames::find(Dwarf_Die function, const std::string& name) {
  Dwarf_Die origin = origin_of(function);
  Dwarf_Die unit;
  dwarf_diecu(&origin, &unit, nullptr, nullptr);
  const auto [index, is_new] = by_unit_.try_emplace(unit.addr);
  if (is_new) collect(unit, "", index->second);
  const auto found = index->second.find(name);
  return found != index->second.end() ? unambiguous(found->second) : std::nullopt;
}

}  // namespace strictmpi::monitor
