#pragma once

#include <vector>

#include "runtime/calls/stack.h"

namespace strictmpi {

// A Python frame is an address whose offset is its line, and whose module is this, the function, a newline and the
// file.
inline constexpr std::string_view kPythonModule = "(python)";

// Innermost first. It lasts for good.
using PythonStack = std::vector<PinnedAddress>;

// The process has an interpreter, of version 3.9 or later.
inline bool is_in_python = false;

// Null if this thread runs no Python code. It takes the interpreter's lock, so the library's must not be held.
const PythonStack* read_python_stack();

// Python's frames, and then the native ones up to the interpreter's.
StackId joined_stack(const PythonStack& python, StackId native);

}  // namespace strictmpi
