#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <optional>
#include <string>
#include <vector>

// Reads DWARF's entries. An attribute can come from the entry that one is an instance or the definition of.
namespace strictmpi::monitor {

std::string demangle(const char* symbol);

// Empty if it has none.
std::string string_attribute(Dwarf_Die die, unsigned name);
std::optional<Dwarf_Word> number_attribute(Dwarf_Die die, unsigned name);
std::optional<Dwarf_Die> referred_to(Dwarf_Die die, unsigned name);
inline bool has_attribute(Dwarf_Die die, unsigned name) {
  return dwarf_hasattr_integrate(&die, name) != 0;
}

inline int tag_of(Dwarf_Die die) {
  return dwarf_tag(&die);
}

std::vector<Dwarf_Die> children_of(Dwarf_Die parent);
// With -gsplit-dwarf, the functions are described in a file of their own.
Dwarf_Die with_functions(Dwarf_Die unit);
bool is_in_fortran(Dwarf_Die die);
std::string function_name(Dwarf_Die function);
std::string absolute_path(Dwarf_Die unit, const char* file);
// By its index in the unit's table.
std::string file_of(Dwarf_Die unit, Dwarf_Word index);

}  // namespace strictmpi::monitor
