// Controls the library's own operator new and delete, which allocation.cpp defines.
#pragma once

namespace strictmpi::api {

// Makes the library allocate with mmap and free nothing from here on. A process calls this function when it is about to
// end, perhaps in a signal handler that has interrupted malloc, in which case the thread holds malloc's lock.
void stop_using_malloc();

}  // namespace strictmpi::api
