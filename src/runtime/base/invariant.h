// Checks of what the library's own logic guarantees, whatever the program does. They are on in every build. A failure
// is a bug in StrictMPI, so it is never reported as a finding.
#pragma once

#include "runtime/base/tuning.h"

#define STRICTMPI_CHECK(condition) \
  (__builtin_expect(!(condition), 0) ? ::strictmpi::fail_invariant(#condition, __FILE__, __LINE__) : void())

namespace strictmpi {

// EX_SOFTWARE, as in sysexits.h.
inline constexpr int kInternalErrorStatus = 70;

// Prints the broken invariant, says that the bug is StrictMPI's, and ends the process.
[[noreturn]] STRICTMPI_RARE void fail_invariant(const char* condition, const char* file, int line);

// fail_invariant() calls this hook just before the process ends. A rank uses it to end its whole job.
inline void (*on_broken_invariant)() = nullptr;

}  // namespace strictmpi
