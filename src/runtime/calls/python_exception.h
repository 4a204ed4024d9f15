// Notices an exception that ends a Python program. By the time that mpi4py finalizes MPI, the interpreter is gone, so
// an audit hook saves what the report needs.
#pragma once

#include <string>

#include "runtime/calls/python_stack.h"

namespace strictmpi {

struct UncaughtException {
  // The type, and the first line of the message.
  std::string text;
  PythonStack stack;
};

// Does nothing in a process without Python. The library's lock must not be held. The same hook calls `expect` for
// sys.audit("strictmpi.expect", id).
void watch_python_events(void (*expect)(const char* id));
// Returns null if there has been none.
const UncaughtException* uncaught_exception();

}  // namespace strictmpi
