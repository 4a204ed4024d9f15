// Finds the local variables of a stack frame, and their slots, from DWARF and the source. Compilers reuse stack slots
// in ways that DWARF does not describe, so any variable that might not own its slot at the call is left out.
#pragma once

#include "monitor/debug_info/module.h"
#include "monitor/source_files.h"
#include "runtime/protocol/variables.h"

namespace strictmpi::monitor {

struct Local {
  Dwarf_Die die;
  // The function that declares the variable, which may have been inlined.
  std::string function;
  protocol::Slot slot;
  std::vector<protocol::Dimension> dimensions;
  // The calling statement mentions the variable.
  bool is_named;
  // The slot holds the variable's address, as for Fortran's dummy arguments and allocatable arrays.
  bool is_reference;
};

struct Locals {
  std::vector<Local> list;
  protocol::FortranStatement statement;
  std::vector<protocol::Derivation> derivations;
};

// Returns the variables that are certain to be in the frame whose return address is at `offset` in the module.
Locals locals_at(Module& module, Address offset, SourceFiles& sources);

}  // namespace strictmpi::monitor
