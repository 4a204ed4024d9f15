// Linux's calls that glibc 2.28, the oldest that StrictMPI supports, has no functions or numbers for.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

namespace strictmpi {

// Calls that are this new have the same numbers on all processors.
inline constexpr long kPidfdOpenCall = 434;
inline constexpr long kCloseRangeCall = 436;

inline pid_t kernel_thread_id() {
  return static_cast<pid_t>(syscall(SYS_gettid));
}

inline void close_descriptors_from(int first) {
  if (syscall(kCloseRangeCall, first, ~0U, 0) == 0) return;
  // Linux before 5.9 lacks that call.
  for (int descriptor = first, end = getdtablesize(); descriptor < end; ++descriptor) close(descriptor);
}

}  // namespace strictmpi
