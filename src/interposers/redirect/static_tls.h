#pragma once

#include <link.h>

namespace strictmpi::redirect {

// With an auditor, glibc sizes the static thread-local storage before it has loaded the program's libraries. Those
// that need much, such as ThreadSanitizer and jemalloc, would then fail to load. So if one does, this starts the
// process again with more. None of the program's code may have run yet.
void make_room_for_static_tls(const link_map& library);

}  // namespace strictmpi::redirect
