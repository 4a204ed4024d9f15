// The hooks that compilers call as a function begins and ends.

#include "checks/happens_before/hook_interface.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the compilers choose the names
extern "C" void __tsan_func_entry(const void* /*callers_return_address*/) {
  if (__builtin_expect(strictmpi_hook_wants_frames, 0) != 0) strictmpi_hook_enter(__builtin_return_address(0));
}

extern "C" void __tsan_func_exit() {}
// NOLINTEND(bugprone-reserved-identifier)
