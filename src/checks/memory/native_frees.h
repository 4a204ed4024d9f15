// jemalloc, tcmalloc and mimalloc have functions of their own that free or resize a block of malloc's, unseen by the
// heap tracker. If the program imports one, no record could be trusted.
#pragma once

namespace strictmpi::checks {

// The library's lock must not be held.
bool imports_native_frees();

}  // namespace strictmpi::checks
