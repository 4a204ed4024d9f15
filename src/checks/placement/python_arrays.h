// Finds the Python array that a buffer comes from. mpi4py gets an array's address from PyObject_GetBuffer just before
// it calls MPI, so its import of that function is intercepted, and the array is asked for its format and its owner.
#pragma once

#include "checks/variables/lookup.h"

namespace strictmpi::checks {

struct PythonArray {
  bool operator==(const PythonArray&) const = default;

  // The table has the type of the elements. It is null unless those are plain numbers.
  const protocol::Variables* table;
  // The memory of the array that owns the elements, of which this one can be a slice. It is empty if that is not known.
  Interval memory;
};

// Does nothing in a process without Python. The library's lock must not be held.
void watch_python_arrays();
// Returns the array that this thread has just got the address from.
std::optional<PythonArray> python_array_at(Address pointer);

}  // namespace strictmpi::checks
