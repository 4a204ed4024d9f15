// Compares MPI datatypes with the types that the program has declared for the memory. Each mismatch_with_ function
// returns the problem, if any, and leaves reporting to the caller.
#pragma once

#include "checks/common/name.h"
#include "checks/variables/comparison.h"

namespace strictmpi::checks {

// Whether aligned elements of the layout match anywhere in the variable, now and at each later call on the same call
// path.
bool matches_throughout(const TypedMemory& variable, const Layout& layout);
// A quick test that mismatch_with_pointers() would find nothing, for a buffer of a basic type.
bool pointers_plainly_agree(const Buffer& buffer);

// Whether a pointer variable of the calling frame, which points between `lowest` and the buffer, has a type that fits.
bool any_pointer_agrees(const Buffer& buffer, Address lowest);
// `is_declared` is as in protocol::View.
Problem problem_of(const Misfit& misfit, const TypedMemory& typed, bool is_declared, Name name);

// The buffer must lie within the variable.
std::optional<Problem> mismatch_with_variable(const Buffer& buffer, const TypedMemory& variable, Name name);
// Treats `memory` as an array of the table's first type.
std::optional<Problem> mismatch_with_elements(const Buffer& buffer, Interval memory, const protocol::Variables& table,
                                              Name name);
// Checks memory that has no declared type, such as a heap block, against the types of the pointers to it.
std::optional<Problem> mismatch_with_pointers(const Buffer& buffer, Name name);
// Checks that the variable has room for a pointer at the address.
std::optional<Problem> mismatch_with_stored_pointer(Address address, const TypedMemory& variable, Name name);

}  // namespace strictmpi::checks
