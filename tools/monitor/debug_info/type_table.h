#pragma once

#include <map>

#include "monitor/debug_info/dies.h"
#include "runtime/job/variables.h"

namespace strictmpi::monitor {

// Without typedefs and qualifiers. None for void.
std::optional<Dwarf_Die> plain_type_of(Dwarf_Die die);
// Zero if it is not known.
Count bytes_of(Dwarf_Die type);
// "double *values[4]", or "real(kind=8) :: values(4)"
std::string declaration_of(Dwarf_Die variable);
// The number of elements, where that is a constant.
std::optional<Count> length_of(Dwarf_Die subrange);
// Other languages lay variables over each other in ways that are not allowed for here.
bool is_in_known_language(Dwarf_Die die);
// A Fortran array that is allocatable, a pointer or of assumed shape. The descriptor begins with its address.
bool has_descriptor(Dwarf_Die type);

// Describes types as ranks need them. One that cannot be described has no bytes.
class TypeTable {
 public:
  explicit TypeTable(std::vector<notice::Type>& types) : types_(types) {}

  // With whatever it points to.
  int add_type_of_variable(Dwarf_Die variable);
  // For a Fortran variable that is reached through an address.
  int add_pointer_to_elements_of(Dwarf_Die variable);
  // As the elements of an array, for which characters are storage.
  int add_element_of(Dwarf_Die array);

 private:
  int add(notice::Type type);
  int add_type_of(Dwarf_Die holder);
  notice::Type describe(Dwarf_Die type);
  notice::Type describe_number(Dwarf_Die type);
  notice::Type describe_array(Dwarf_Die type);
  notice::Type describe_record(Dwarf_Die type);

  std::vector<notice::Type>& types_;
  std::map<const void*, int> known_;
};

}  // namespace strictmpi::monitor
