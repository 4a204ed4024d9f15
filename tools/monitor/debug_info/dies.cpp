#include "monitor/debug_info/dies.h"

#include <cxxabi.h>

#include <filesystem>
#include <memory>

namespace strictmpi::monitor {

std::string demangle(const char* symbol) {
  if (symbol == nullptr) return "";
  if (!std::string_view(symbol).starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> plain(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr),
                                                          std::free);
  return plain ? plain.get() : symbol;
}

std::string string_attribute(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
  return text != nullptr ? text : "";
}

std::optional<Dwarf_Word> number_attribute(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  return dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &value) == 0 ? std::optional(value)
                                                                                    : std::nullopt;
}

std::optional<Dwarf_Die> referred_to(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Die other;
  const bool is_found = dwarf_formref_die(dwarf_attr_integrate(&die, name, &attribute), &other) != nullptr;
  return is_found ? std::optional(other) : std::nullopt;
}

std::vector<Dwarf_Die> children_of(Dwarf_Die parent) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die die;
  for (int result = dwarf_child(&parent, &die); result == 0; result = dwarf_siblingof(&die, &die))
    children.push_back(die);
  return children;
}

Dwarf_Die with_functions(Dwarf_Die unit) {
  std::uint8_t type = 0;
  Dwarf_Die split{};
  const bool is_skeleton =
      dwarf_cu_info(unit.cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr) == 0 && type == DW_UT_skeleton;
  return is_skeleton && split.cu != nullptr ? split : unit;
}

bool is_in_fortran(Dwarf_Die die) {
  Dwarf_Die unit;
  switch (number_attribute(*dwarf_diecu(&die, &unit, nullptr, nullptr), DW_AT_language).value_or(0)) {
    case DW_LANG_Fortran77:
    case DW_LANG_Fortran90:
    case DW_LANG_Fortran95:
    case DW_LANG_Fortran03:
    case DW_LANG_Fortran08:
      return true;
    default:
      return false;
  }
}

std::string producer_of(Dwarf_Die die) {
  Dwarf_Die unit;
  return string_attribute(*dwarf_diecu(&die, &unit, nullptr, nullptr), DW_AT_producer);
}

std::string function_name(Dwarf_Die function) {
  const std::string mangled = string_attribute(function, DW_AT_linkage_name);
  return mangled.empty() || is_in_fortran(function) ? string_attribute(function, DW_AT_name)
                                                    : demangle(mangled.c_str());
}

std::string template_name_of(Dwarf_Die die) {
  const std::string name = string_attribute(die, DW_AT_name);
  return name.substr(0, name.find('<'));
}

std::string absolute_path(Dwarf_Die unit, const char* file) {
  if (file == nullptr) return "";
  return (std::filesystem::path(string_attribute(unit, DW_AT_comp_dir)) / file).lexically_normal();
}

std::string file_of(Dwarf_Die unit, Dwarf_Word index) {
  Dwarf_Files* files = nullptr;
  if (dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return "";
  return absolute_path(unit, dwarf_filesrc(files, index, nullptr, nullptr));
}

bool is_clangs(Dwarf_Die function) {
  return producer_of(function).find("clang") != std::string::npos;
}

// gcc records its flags. clang says that it has described all calls only when it optimizes.
bool is_optimized(Dwarf_Die function) {
  const std::string producer = producer_of(function);
  if (is_clangs(function)) {
    return has_attribute(function, DW_AT_call_all_calls) || has_attribute(function, DW_AT_GNU_all_call_sites);
  }
  if (!producer.starts_with("GNU") || producer.find(" -") == std::string::npos) return true;
  const std::size_t level = producer.rfind(" -O");
  return level != std::string::npos && producer.compare(level, 4, " -O0") != 0;
}

}  // namespace strictmpi::monitor
