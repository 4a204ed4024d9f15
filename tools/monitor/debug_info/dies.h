// Helpers over libdw for reading DWARF debugging information entries (DIEs). An attribute is also looked for in the
// DIE's abstract origin or specification, that is, in the DIE that it is an instance or the definition of.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <optional>
#include <string>
#include <vector>

namespace strictmpi::monitor {

std::string demangle(const char* symbol);

// Returns an empty string if the DIE has no such attribute.
std::string string_attribute(Dwarf_Die die, unsigned name);
std::optional<Dwarf_Word> number_attribute(Dwarf_Die die, unsigned name);
std::optional<Dwarf_Die> referred_to(Dwarf_Die die, unsigned name);
inline bool has_attribute(Dwarf_Die die, unsigned name) {
  return dwarf_hasattr_integrate(&die, name) != 0;
}

// Returns the DIE that this one is an inlined or cloned instance of, or else the DIE itself.
inline Dwarf_Die origin_of(Dwarf_Die die) {
  return referred_to(die, DW_AT_abstract_origin).value_or(die);
}

inline int tag_of(Dwarf_Die die) {
  return dwarf_tag(&die);
}

std::vector<Dwarf_Die> children_of(Dwarf_Die parent);
// Returns the unit that describes the functions of `unit`. With -gsplit-dwarf, that unit is in a file of its own.
Dwarf_Die with_functions(Dwarf_Die unit);
bool is_in_fortran(Dwarf_Die die);
// Returns the compiler of the DIE's compilation unit. gcc appends its flags.
std::string producer_of(Dwarf_Die die);
std::string function_name(Dwarf_Die function);
// Returns the DIE's name without its template arguments.
std::string template_name_of(Dwarf_Die die);
std::string absolute_path(Dwarf_Die unit, const char* file);
// Returns the absolute path of the file with this index in the unit's file table.
std::string file_of(Dwarf_Die unit, Dwarf_Word index);

bool is_clangs(Dwarf_Die function);
bool is_optimized(Dwarf_Die function);

}  // namespace strictmpi::monitor
