#pragma once

#include "checks/arguments/name.h"
#include "checks/variables/lookup.h"
#include "runtime/datatypes/buffer.h"

// Compares datatypes with the types that the program has declared.
namespace strictmpi::checks {

// The buffer lies within the variable.
std::optional<Problem> mismatch_with_variable(const Buffer& buffer, const TypedMemory& variable, Name name);
// The memory is an array of the table's first type.
std::optional<Problem> mismatch_with_elements(const Buffer& buffer, Interval memory, const notice::Variables& table,
                                              Name name);
// For other memory, whose type only the pointers to it can suggest.
std::optional<Problem> mismatch_with_pointers(const Buffer& buffer, Name name);
std::optional<Problem> mismatch_with_stored_pointer(Address address, const TypedMemory& variable, Name name);

}  // namespace strictmpi::checks
