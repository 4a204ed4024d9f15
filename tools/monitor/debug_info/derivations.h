// Traces the arguments of a call in C or C++ back to the variables that they derive from, through assignments to
// pointers earlier in the function. Debug information does not show when a stack slot holds a temporary or an array
// serves as storage, so a rank needs this evidence from the source before it blames a variable.
#pragma once

#include "monitor/debug_info/module.h"
#include "monitor/source_files.h"
#include "runtime/protocol/variables.h"

namespace strictmpi::monitor {

// `function` may be an inlined instance. `address` is the call's address, and `frame` is the call's place in
// `function`. The result is empty if the source cannot be read.
protocol::Derivation derivation_in(Dwarf_Die function, Dwarf_Addr address, const SourceFrame& frame,
                                   SourceFiles& sources);

}  // namespace strictmpi::monitor
