// Finds the program's local and static variables, and their types, as of the current call. Only the monitor reads debug
// information. A rank asks it once for each return address and each static variable, and caches the answers.
#pragma once

#include <absl/container/inlined_vector.h>

#include "runtime/errors/checked_arithmetic.h"
#include "runtime/errors/problem.h"
#include "runtime/protocol/variables.h"

namespace strictmpi::checks {

// Memory that holds any number of elements of one type.
struct TypedMemory {
  Interval memory;
  // The table and the variable are never destroyed.
  const protocol::Variables* table;
  const protocol::Variable* variable;
  int type;
  bool is_static = false;
  // The variable has the same address whenever the program takes the same call path.
  bool is_fixed = false;

  Place declaration() const;
};

// `frames` are the slot's own and at least one more. The slot must not be relative to a register.
Address address_in_frame(protocol::Slot slot, std::span<const Frame> frames);

// `frame` is the index, in the call's path, of the frame that contains the address.
std::optional<TypedMemory> local_variable_at(Address address, std::size_t frame);
std::optional<TypedMemory> static_variable_at(Address address);

// Whether the monitor has said that the code around a return address has no debug information.
bool is_known_to_be_stripped(PinnedAddress code);

// The result is empty without debug information.
const std::vector<protocol::Derivation>& derivations_in(std::size_t frame);

// The statement is empty unless the caller is written in Fortran and its source can be read.
const protocol::FortranStatement& calling_statement();

// Whether the variable's declared type may be held against the call. Fortran programs pass work arrays to subroutines
// that use them as another type, so the type of a Fortran variable counts only if the call itself names the variable.
bool is_type_binding(const TypedMemory& typed);

// The memory that the pointer variables of the calling frame point to. Each pointee begins at the pointer's value, and
// has no known end.
using Pointees = absl::InlinedVector<TypedMemory, 4>;
Pointees pointees_within(Interval addresses);

// A pointer variable of the calling frame, whatever its current value.
struct LivePointer {
  Address value() const;

  const protocol::Variables* table;
  const protocol::Variable* variable;
  const protocol::Type* pointee;
  // The address of the word that holds the pointer's value or, for an indirect slot, the address of that value.
  Address slot;
};
std::span<const LivePointer> live_pointers();

}  // namespace strictmpi::checks
