// Reads types from DWARF, and converts them into the protocol::Type records against which a rank checks its buffers. A
// type that is not understood becomes untyped storage, which can hold anything.
#pragma once

#include <map>

#include "monitor/debug_info/dies.h"
#include "runtime/protocol/variables.h"

namespace strictmpi::monitor {

// Returns the DIE's type without typedefs and qualifiers, or nullopt for void.
std::optional<Dwarf_Die> plain_type_of(Dwarf_Die die);
// Returns zero if the size is not known.
Count bytes_of(Dwarf_Die type);
// "double *values[4]", or "real(kind=8) :: values(4)"
std::string declaration_of(Dwarf_Die variable);
// Returns the name of the type that a pointer or reference points to, or of the elements if that is an array. The name
// is empty for void and characters. Returns nullopt for a variable that is no pointer or reference.
std::optional<std::string> pointee_of(Dwarf_Die variable);
// Returns the number of elements, if that is a constant.
std::optional<Count> length_of(Dwarf_Die subrange);
// Whether the DIE comes from C, C++ or Fortran. Other languages overlay variables in ways that are not allowed for
// here.
bool is_in_known_language(Dwarf_Die die);
// Whether the type is a Fortran array that is allocatable, a pointer or of assumed shape. The descriptor begins with
// the address of the data.
bool has_descriptor(Dwarf_Die type);

// Appends types to a vector. Each function returns the type's index there. A type whose size is unknown has zero bytes.
class TypeTable {
 public:
  explicit TypeTable(std::vector<protocol::Type>& types) : types_(types) {}

  // The type must have no typedefs or qualifiers.
  int add_plain(Dwarf_Die type);
  // Adds the variable's type and, for a pointer, the type that it points to.
  int add_type_of_variable(Dwarf_Die variable);
  // Adds a pointer type for a Fortran variable that is reached through an address.
  int add_pointer_to_elements_of(Dwarf_Die variable);
  // Adds the array's element type. Characters count as untyped storage there.
  int add_element_of(Dwarf_Die array);

 private:
  int add(protocol::Type type);
  int add_type_of(Dwarf_Die holder);
  protocol::Type describe(Dwarf_Die type);
  protocol::Type describe_number(Dwarf_Die type);
  protocol::Type describe_array(Dwarf_Die type);
  protocol::Type describe_record(Dwarf_Die type);

  std::vector<protocol::Type>& types_;
  std::map<const void*, int> known_;
};

}  // namespace strictmpi::monitor
