#include "monitor/debug_info/declarations.h"

#include <absl/strings/str_cat.h>

#include "monitor/debug_info/type_table.h"

namespace strictmpi::monitor {

// The file index refers to the table of the unit that has the attribute, which need not be the variable's unit.
std::string declaring_file(Dwarf_Die variable) {
  Dwarf_Attribute attribute;
  Dwarf_Die unit;
  if (dwarf_attr_integrate(&variable, DW_AT_decl_file, &attribute) == nullptr) return "";
  dwarf_cu_die(attribute.cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
  return file_of(unit, number_attribute(variable, DW_AT_decl_file).value_or(0));
}

protocol::Variable describe_variable(const Module& module, Dwarf_Die variable, const std::string& function) {
  const std::string name = string_attribute(variable, DW_AT_name);
  const std::string place = absl::StrCat(std::string(protocol::kDeclarationPrefix), function.empty() ? name : function,
                                         "\n", name, "\n", declaring_file(variable), "\n", module.path());
  const auto line = static_cast<Address>(number_attribute(variable, DW_AT_decl_line).value_or(0));
  return {.name = name,
          .declaration = declaration_of(variable),
          .declared_at = {place, line},
          .slot = {},
          .is_fortran = is_in_fortran(variable)};
}

}  // namespace strictmpi::monitor
