#pragma once

#include <absl/container/inlined_vector.h>

#include "runtime/datatypes/checked.h"
#include "runtime/errors/problem.h"
#include "runtime/job/variables.h"

// Finds the program's variables, as of the current call. The monitor is asked once for each call site.
namespace strictmpi::checks {

// Memory that holds any number of elements of one type.
struct TypedMemory {
  Interval memory;
  // Both last for good.
  const notice::Variables* table;
  const notice::Variable* variable;
  int type;
  bool is_static = false;
  // It lies there whenever the program takes the same call path.
  bool is_fixed = false;

  Place declaration() const;
};

// `frame` is its index in the call's path.
std::optional<TypedMemory> local_variable_at(Address address, std::size_t frame);
std::optional<TypedMemory> static_variable_at(Address address);

// Empty unless the caller is in Fortran, and its source can be read.
const notice::FortranStatement& calling_statement();

// Fortran programs hand work arrays to subroutines that use them as another type. So the type of a Fortran variable
// counts only if the call itself names it.
bool is_type_binding(const TypedMemory& typed);

// What the pointer variables of the calling frame point to. Each begins at the pointer's value, and has no end.
using Pointees = absl::InlinedVector<TypedMemory, 4>;
Pointees pointees_within(Interval addresses);

// Such a pointer variable, whatever its value.
struct LivePointer {
  Address value() const;

  const notice::Variables* table;
  const notice::Variable* variable;
  const notice::Type* pointee;
  // Of the word that holds its value, or the address of that.
  Address slot;
};
std::span<const LivePointer> live_pointers();

}  // namespace strictmpi::checks
