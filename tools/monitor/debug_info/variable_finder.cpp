#include "monitor/debug_info/variable_finder.h"

#include "monitor/debug_info/declarations.h"
#include "monitor/debug_info/type_table.h"
#include "monitor/debug_info/unset_locals.h"

namespace strictmpi::monitor {
namespace {

bool has_memory_to_itself(const Module& module, Dwarf_Die variable, Address offset) {
  const std::optional<Module::Section> section = module.section_at(offset);
  if (!section) return true;
  // A section of the program's own is often used as one array, from the linker's __start_ to its __stop_ symbol.
  if (!section->name.starts_with('.')) return false;
  // With -fmerge-all-constants, an unnamed constant can have the same address.
  return section->is_writable || producer_of(variable).find(" -fmerge-all-constants") == std::string::npos;
}

}  // namespace

const protocol::Variables& VariableFinder::find(Module& module, const protocol::FindVariables& question,
                                                SourceFiles& sources) {
  static const protocol::Variables nothing{.types = {}, .list = {}, .missing = Unchecked::kNoDebugInformation};
  if (!module.is_as_loaded()) return nothing;
  const Address offset = question.address.offset;
  auto [answer, is_new] = answers_.try_emplace({question.address, question.sort});
  if (!is_new) return answer->second;
  if (question.sort == protocol::FindVariables::Sort::kLive) answer->second = find_locals(module, offset, sources);
  if (question.sort == protocol::FindVariables::Sort::kStatic) answer->second = find_static(module, offset);
  if (question.sort == protocol::FindVariables::Sort::kUnset) answer->second = unset_locals_at(module, offset, sources);
  return answer->second;
}

protocol::Variables VariableFinder::find_locals(Module& module, Address offset, SourceFiles& sources) {
  protocol::Variables found;
  std::tie(found.begin, found.end) = module.stripped_code_around(offset);
  TypeTable types(found.types);
  auto [locals, statement, derivations] = locals_at(module, offset, sources);
  found.derivations = std::move(derivations);
  const std::optional<Module::CallSite> site = module.call_site(offset);
  if (!site || site->functions.empty()) {
    found.missing = Unchecked::kNoDebugInformation;
  } else if (sources.lines_of(module.frames_at(offset).front().file).empty()) {
    found.missing = Unchecked::kNoSource;
  }
  for (const std::string& name : statement.names) {
    for (const auto& [offsets, die, function] : statics_of(module).allocatables_named(name)) {
      locals.push_back(
          {*die, function, {protocol::Slot::Base::kReturnAddress, offsets.begin - offset}, {}, true, true});
    }
  }
  found.statement = std::move(statement);
  for (const Local& local : locals) {
    protocol::Variable variable = describe_variable(module, local.die, local.function);
    if (local.is_reference) {
      variable.type = types.add_pointer_to_elements_of(local.die);
      variable.is_allocatable = has_attribute(plain_type_of(local.die).value(), DW_AT_allocated);
    } else if (local.dimensions.empty()) {
      variable.type = types.add_type_of_variable(local.die);
    } else {
      variable.type = types.add_element_of(plain_type_of(local.die).value());
    }
    variable.slot = local.slot;
    variable.dimensions = local.dimensions;
    variable.is_named = local.is_named;
    if (found.types[variable.type].bytes > 0) found.list.push_back(std::move(variable));
  }
  return found;
}

const Statics& VariableFinder::statics_of(const Module& module) {
  return statics_.try_emplace(&module, module).first->second;
}

protocol::Variables VariableFinder::find_static(const Module& module, Address offset) {
  const Statics::Static entry = statics_of(module).at(offset);
  protocol::Variables found{
      .types = {}, .list = {}, .statement = {}, .begin = entry.offsets.begin, .end = entry.offsets.end};
  if (!entry.die || !has_memory_to_itself(module, *entry.die, offset)) return found;
  protocol::Variable variable = describe_variable(module, *entry.die, entry.function);
  variable.type = TypeTable(found.types).add_type_of_variable(*entry.die);
  if (found.types[variable.type].bytes > 0) found.list.push_back(std::move(variable));
  return found;
}

}  // namespace strictmpi::monitor
