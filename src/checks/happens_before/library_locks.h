// Threads can synchronize through the locks of a language's runtime, such as the C++ library's condition variables.
// This module intercepts such calls. From the first one on, the threads of a parallel region are assumed to be
// synchronized, which avoids false races.
#pragma once

namespace strictmpi::checks {

// Called whenever a window is created. Temporarily releases the library's lock.
void watch_for_library_locks();

}  // namespace strictmpi::checks
