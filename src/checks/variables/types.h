#pragma once

#include "checks/arguments/name.h"
#include "checks/variables/lookup.h"
#include "runtime/datatypes/buffer.h"

// Compares datatypes with the types that the program has declared.
namespace strictmpi::checks {

// Whether any aligned elements of the layout fit anywhere in the variable, and will at each later call from here.
bool suits_throughout(const TypedMemory& variable, const Layout& layout);
// A quick test that mismatch_with_pointers() would find nothing, for a buffer of a basic type.
bool pointers_plainly_agree(const Buffer& buffer);

// The buffer lies within the variable.
std::optional<Problem> mismatch_with_variable(const Buffer& buffer, const TypedMemory& variable, Name name);
// The memory is an array of the table's first type.
std::optional<Problem> mismatch_with_elements(const Buffer& buffer, Interval memory, const notice::Variables& table,
                                              Name name);
// For other memory, whose type only the pointers to it can suggest.
std::optional<Problem> mismatch_with_pointers(const Buffer& buffer, Name name);
std::optional<Problem> mismatch_with_stored_pointer(Address address, const TypedMemory& variable, Name name);

}  // namespace strictmpi::checks
