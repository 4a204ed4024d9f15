// Reads the Python frames of an MPI call, so that reports can show Python's source lines.
#pragma once

#include <vector>

#include "runtime/calls/stack.h"

namespace strictmpi {

// A Python frame is stored as a PinnedAddress whose offset is the line number. Its module's path consists of this
// prefix, the function, a newline and the file.
inline constexpr std::string_view kPythonModule = "(python)";

// Python's frames, innermost first. Stacks are interned and never freed.
using PythonStack = std::vector<PinnedAddress>;

// Whether the process has a Python interpreter, of version 3.9 or later.
inline bool is_in_python = false;

// Whether this thread holds the interpreter's lock (the GIL). A quick call keeps the GIL, and a call that can block has
// released it.
bool holds_interpreter_lock();

// Returns null if this thread runs no Python code. The function takes the GIL, so the library's lock must not be held
// unless the thread has the GIL already.
const PythonStack* read_python_stack();

// Returns the frames of the interpreter's main thread, for another thread. The result is null if the GIL cannot be had
// in time, as while the main thread is in a long call of an extension.
const PythonStack* read_main_python_stack();

// The thread must hold the GIL.
struct PyObject;
PythonStack read_traceback(PyObject* traceback);

// Returns the stack that consists of Python's frames, followed by the native ones up to the interpreter's first.
StackId joined_stack(const PythonStack& python, StackId native);

}  // namespace strictmpi
