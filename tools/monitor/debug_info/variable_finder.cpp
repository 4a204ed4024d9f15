#include "monitor/debug_info/variable_finder.h"

#include "monitor/debug_info/type_table.h"

namespace strictmpi::monitor {
namespace {

// The index is one in the table of the unit that has the attribute.
std::string declaring_file(Dwarf_Die variable) {
  Dwarf_Attribute attribute;
  Dwarf_Die unit;
  if (dwarf_attr_integrate(&variable, DW_AT_decl_file, &attribute) == nullptr) return "";
  dwarf_cu_die(attribute.cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
  return file_of(unit, number_attribute(variable, DW_AT_decl_file).value_or(0));
}

}  // namespace

const notice::Variables& VariableFinder::find(Module& module, const notice::FindVariables& question,
                                              SourceFiles& sources) {
  const Address offset = question.address.offset;
  auto [answer, is_new] = answers_.try_emplace(question.address);
  if (is_new) answer->second = question.is_static ? find_static(module, offset) : find_locals(module, offset, sources);
  return answer->second;
}

notice::Variables VariableFinder::find_locals(Module& module, Address offset, SourceFiles& sources) {
  notice::Variables found;
  TypeTable types(found.types);
  auto [locals, statement] = locals_at(module, offset, sources);
  for (const std::string& name : statement.names) {
    for (const auto& [offsets, die, function] : statics_of(module).allocatables_named(name)) {
      locals.push_back({*die, function, {notice::Slot::Base::kReturnAddress, offsets.begin - offset}, {}, true, true});
    }
  }
  found.statement = std::move(statement);
  for (const Local& local : locals) {
    notice::Variable variable = describe(module, local.die, local.function);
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

notice::Variables VariableFinder::find_static(const Module& module, Address offset) {
  const Statics::Static entry = statics_of(module).at(offset);
  notice::Variables found{
      .types = {}, .list = {}, .statement = {}, .begin = entry.offsets.begin, .end = entry.offsets.end};
  if (!entry.die) return found;
  notice::Variable variable = describe(module, *entry.die, entry.function);
  variable.type = TypeTable(found.types).add_type_of_variable(*entry.die);
  if (found.types[variable.type].bytes > 0) found.list.push_back(std::move(variable));
  return found;
}

notice::Variable VariableFinder::describe(const Module& module, Dwarf_Die variable, const std::string& function) {
  const auto [number, is_new] = numbers_.try_emplace(variable.addr, std::ssize(declarations_));
  if (is_new) {
    const auto line = static_cast<int>(number_attribute(variable, DW_AT_decl_line).value_or(0));
    const std::string scope = function.empty() ? string_attribute(variable, DW_AT_name) : function;
    declarations_.push_back({scope, declaring_file(variable), line, module.path()});
  }
  return {.name = string_attribute(variable, DW_AT_name),
          .declaration = declaration_of(variable),
          .declaration_number = number->second,
          .slot = {},
          .is_fortran = is_in_fortran(variable)};
}

}  // namespace strictmpi::monitor
