#pragma once

#include "monitor/debug_info/module.h"
#include "monitor/source_files.h"
#include "runtime/job/variables.h"

namespace strictmpi::monitor {

struct Local {
  Dwarf_Die die;
  // The one that declares it, which can be inlined.
  std::string function;
  notice::Slot slot;
  std::vector<notice::Dimension> dimensions;
  bool is_named;
  // The slot holds its address, as for Fortran's dummy arguments and allocatable arrays.
  bool is_reference;
};

struct Locals {
  std::vector<Local> list;
  notice::FortranStatement statement;
};

// The variables that are certain to be in the frame which a return address leads to.
Locals locals_at(Module& module, Address offset, SourceFiles& sources);

}  // namespace strictmpi::monitor
