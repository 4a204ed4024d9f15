// Descends through the arrays and members of a variable's declared type to the scalar at a given address.
#pragma once

#include "checks/variables/lookup.h"

namespace strictmpi::checks {

// The scalar that contains one byte of a variable.
struct ScalarPosition {
  // The scalar is null if the byte is padding.
  const protocol::Type* scalar = nullptr;
  // The byte's offset within the scalar.
  Count offset = 0;
  // The number of bytes from that byte to the end of the enclosing array, or else to the end of the scalar.
  Count room = 0;
  bool is_element = false;
};

// The types that enclose one byte of a variable.
struct Nesting {
  // The names of the types, the outermost first.
  std::vector<std::string> types;
  bool has_array = false;
  // The name of the member that is the outermost array or std::array. Empty if the variable itself is that array.
  std::string array_member;
};

Nesting nesting_at(const TypedMemory& typed, Address address);
ScalarPosition scalar_at(const TypedMemory& typed, Address address);
// Returns text such as "cells[2].id, of type int".
std::string describe_scalar_at(const TypedMemory& typed, Address address);

}  // namespace strictmpi::checks
