// Remembers where recently freed objects were created and freed, so that a finding can explain a stale handle. Each
// kind of object has a ring of fixed size, which overwrites its oldest entries.
#pragma once

#include "runtime/objects/object.h"

namespace strictmpi::checks {

struct Tombstone {
  Handle handle;
  Site made;
  Site freed;
};

inline constexpr std::size_t kTombstonesPerKind = 4096;

// Notes that the current call frees the object.
void add_tombstone(const Object& object);

// The sites in the result are unknown if too many other objects have been freed since.
Tombstone find_tombstone(Handle handle);

}  // namespace strictmpi::checks
