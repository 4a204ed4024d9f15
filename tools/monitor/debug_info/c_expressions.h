// Finds the object that an expression of C or C++ designates, from its tokens and the variables in scope. It knows
// names, members, subscripts, calls of member functions, & and *. Anything else, such as a macro, has no object.
#pragma once

#include "monitor/debug_info/c_objects.h"
#include "monitor/debug_info/calling_function.h"

namespace strictmpi::monitor {

// The expression's tokens must be among those of the function's file.
std::optional<CObject> object_of(CTokens expression, const CallingFunction& function);
// Returns the tokens from the variable's declaration to the end of its block.
CTokens tokens_in_scope_of(Dwarf_Die variable, const CallingFunction& function);

}  // namespace strictmpi::monitor
