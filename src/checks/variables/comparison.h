// Compares the basic elements of a datatype with the scalars of a declared type that lie at their addresses.
#pragma once

#include "checks/variables/lookup.h"
#include "runtime/datatypes/buffer.h"

namespace strictmpi::checks {

enum class Fit { kExact, kOtherSign, kNone };

// The element that fits worst.
struct Misfit {
  Fit fit;
  Address address;
  const Basic* basic;
};

bool is_number_of(const protocol::Type& type, const Basic& basic);
bool is_untyped(const Basic& basic);
const protocol::Type& innermost_element(const TypedMemory& typed);

// Both functions take the memory to repeat its type for as far as the buffer goes.
std::optional<Misfit> find_misfit(const Buffer& buffer, const TypedMemory& typed);
std::optional<Misfit> find_misfit_within(const Buffer& buffer, const TypedMemory& typed, Interval compared);

}  // namespace strictmpi::checks
