// Macros for wrappers that the linker's --wrap option puts in the place of functions that the program calls. The build
// finds the names for the linker by looking for lines that start with WRAP.
#pragma once

#include "interposers/hooks/touch.h"

// Begins the definition of a wrapper, which can call the original function as REAL(name).
#define WRAP(name, result, ...)                 \
  extern "C" result __real_##name(__VA_ARGS__); \
  extern "C" result __wrap_##name(__VA_ARGS__)

#define REAL(name) __real_##name

// Wraps a function that has up to four integer or pointer arguments, and reports `event` before and after it.
#define WRAP_EVENT(name, event)                                                            \
  WRAP(name, long, long first, long second, long third, long fourth) {                     \
    const strictmpi::hooks::ScopedThreadEvent scope(strictmpi::hooks::ThreadEvent::event); \
    return REAL(name)(first, second, third, fourth);                                       \
  }
