// Finds the end of the std::vector that a buffer comes from. The vector's heap block reaches to its capacity, so only
// the vector itself shows a buffer that passes its size.
#pragma once

#include "checks/common/name.h"
#include "checks/variables/lookup.h"

namespace strictmpi::checks {

struct VectorSize {
  Interval elements;
  Place declaration;
  std::string name;
  // Where the vector keeps its end, if that can be read for as long as the call's path and its block stay valid.
  Address end_slot;
};

// Returns nullopt unless the argument comes from a vector whose elements begin the block.
std::optional<VectorSize> size_of_vector(Interval block, Name name);

}  // namespace strictmpi::checks
