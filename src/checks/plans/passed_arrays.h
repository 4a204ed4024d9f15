// mpi_f08 and Python pass a buffer as an array with a type and bounds. Those can differ between two calls with the same
// arguments, so a plan compares them too.
#pragma once

#include <variant>

#include "checks/pending/pending_buffer.h"
#include "checks/placement/python_arrays.h"
#include "runtime/datatypes/section.h"

namespace strictmpi::checks {

// All that the validators read from a descriptor.
struct FortranArray {
  bool operator==(const FortranArray&) const = default;

  Section section;
  ArrayDescriptor::Type type;
  Count element_bytes;
};

// The monostate stands for a buffer that is passed as a plain address.
using PassedArray = std::variant<std::monostate, FortranArray, PythonArray>;

// Returns the array that the current call has been given for the buffer.
PassedArray array_passed_for(const BufferUse& use);

}  // namespace strictmpi::checks
