// Finds the local variable, heap block or static variable that contains an address, so that buffers can be checked
// against its bounds and type.
#pragma once

#include "checks/common/name.h"
#include "checks/memory/heap.h"
#include "checks/variables/lookup.h"

namespace strictmpi::checks {

// A heap block or a variable. object_containing() sets exactly one of `block` and `variable`.
struct ContainingObject {
  Interval memory;
  std::optional<heap::Block> block = std::nullopt;
  std::optional<TypedMemory> variable = std::nullopt;

  // Returns text such as "the variable 'values'".
  std::string description() const;
  // Adds the object's declaration or allocation to the places that the problem shows.
  Problem shown_in(Problem problem) const;
};

// Local variables are looked up in the frames of the current call. A heap block that is found becomes watched.
std::optional<ContainingObject> object_containing(Address address);
// Also finds a local variable whose slot is shared, if the source shows that the parameter's argument comes from it.
std::optional<ContainingObject> object_containing(Address address, Name parameter);

}  // namespace strictmpi::checks
