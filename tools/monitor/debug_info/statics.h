#pragma once

#include "monitor/debug_info/module.h"
#include "runtime/datatypes/checked.h"

namespace strictmpi::monitor {

// A module's static and global variables, by their offsets in it.
class Statics {
 public:
  struct Static {
    Interval offsets;
    // None between variables, and where different ones overlap.
    std::optional<Dwarf_Die> die = std::nullopt;
    // Empty outside any.
    std::string function = {};
  };

  explicit Statics(const Module& module);

  Static at(Address offset) const;
  // Fortran's allocatable arrays, by their descriptors.
  std::span<const Static> allocatables_named(const std::string& name) const;

 private:
  void collect(Dwarf_Die scope, const std::string& function, Dwarf_Addr bias);

  // In order, and disjoint.
  std::vector<Static> list_;
  std::map<std::string, std::vector<Static>> allocatables_;
};

}  // namespace strictmpi::monitor
