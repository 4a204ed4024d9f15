// An index of a module's static and global variables by their offsets in the module, built once from its DWARF.
#pragma once

#include "monitor/debug_info/module.h"
#include "runtime/errors/checked_arithmetic.h"

namespace strictmpi::monitor {

class Statics {
 public:
  struct Static {
    Interval offsets;
    // There is no DIE for a gap between variables, or where different variables overlap.
    std::optional<Dwarf_Die> die = std::nullopt;
    // The function that declares the variable, or empty if it is declared outside any function.
    std::string function = {};
  };

  explicit Statics(const Module& module);

  // Returns the variable, or the gap between variables, that contains the offset.
  Static at(Address offset) const;
  // Returns the Fortran allocatable arrays of this name. Their offsets are those of their descriptors.
  std::span<const Static> allocatables_named(const std::string& name) const;

 private:
  void collect(Dwarf_Die die, std::optional<Dwarf_Die> function, Dwarf_Addr bias);

  // The entries are disjoint and sorted by offset.
  std::vector<Static> list_;
  std::map<std::string, std::vector<Static>> allocatables_;
};

}  // namespace strictmpi::monitor
