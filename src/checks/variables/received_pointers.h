// An object that is received as bytes brings its pointers and its virtual table from another address space. That is
// harmless unless the program follows them, so such receives are only remembered, for the report of a crash.
#pragma once

#include "checks/common/name.h"
#include "runtime/datatypes/buffer.h"

namespace strictmpi::checks {

// Called for a buffer that the current call writes. Returns whether the buffer has been remembered.
bool note_if_receiving_pointers(const Buffer& buffer, Name name);

// Returns the call that has brought a pointer near the address, or an empty site. The function allocates nothing.
Site receiver_of_pointer_to(Address fault);

}  // namespace strictmpi::checks
