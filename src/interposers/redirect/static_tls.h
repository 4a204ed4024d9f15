// With an auditor, glibc sizes the static thread-local storage before it has loaded the program's libraries. Libraries
// that need much of it, such as ThreadSanitizer and jemalloc, would then fail to load.
#pragma once

#include <link.h>

namespace strictmpi::redirect {

// Restarts the process with more static thread-local storage if `library` does not fit. None of the program's code may
// have run yet.
void make_room_for_static_tls(const link_map& library);

}  // namespace strictmpi::redirect
