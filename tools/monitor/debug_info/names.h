// Looks up variables by their names in the source, in C, C++ and Fortran. A name that could mean variables of different
// types means none.
#pragma once

#include <map>

#include "monitor/debug_info/module.h"

namespace strictmpi::monitor {

struct NamedVariable {
  Dwarf_Die die;
  // The block or the inlined function that declares the variable. For the others, it is the function.
  Dwarf_Die scope;
};

// Returns the function's parameters and the variables of all its blocks. A variable that has been optimized away is
// given as its abstract origin.
std::vector<NamedVariable> variables_of(Dwarf_Die function);
bool is_among(Dwarf_Die variable, const std::vector<NamedVariable>& variables);
// Returns the parameters that the source shows, in their order.
std::vector<Dwarf_Die> parameters_of(Dwarf_Die function);
// Returns the last of the variables if they all have one type.
std::optional<Dwarf_Die> unambiguous(const std::vector<Dwarf_Die>& variables);

// The variables outside the functions of a compilation unit in C or C++.
class GlobalNames {
 public:
  // The name can be qualified by its innermost namespace.
  std::optional<Dwarf_Die> find(Dwarf_Die function, const std::string& name);

 private:
  using Index = std::map<std::string, std::vector<Dwarf_Die>>;

  static void collect(Dwarf_Die scope, const std::string& prefix, Index& index);

  std::map<const void*, Index> by_unit_;
};

}  // namespace strictmpi::monitor
