// Checks the loads and stores of a program built with -fsanitize=mpi against pending buffers, and passes those of
// window memory to the RMA race detector. The inline fast path consults only shadow memory and the thread's coalesced
// accesses.
#pragma once

#include "checks/happens_before/hook_interface.h"
#include "checks/instrumented/coalescing.h"
#include "checks/memory/shadow.h"

namespace strictmpi::checks {

inline bool is_plain(hooks::Touch touch) {
  return touch == hooks::Touch::kLoad || touch == hooks::Touch::kStore;
}

// The slow path of check_load_or_store(), which takes the library's lock.
void check_marked_touch(Interval memory, hooks::Touch touch, Marks marks, EntryFrame entry);

// Checks one load or store of the program. Called on any thread, without the library's lock.
inline void check_load_or_store(Address address, Count bytes, hooks::Touch touch, EntryFrame entry) {
  const Marks marks = ShadowMark::at(address, bytes);
  if (marks.bits == 0 || bytes == 0) return;
  const bool is_load = touch == hooks::Touch::kLoad || touch == hooks::Touch::kFlagLoad;
  const bool may_conflict = is_load ? marks.has_written() : marks.has_pending();
  if (!may_conflict && !marks.has_window()) return;
  if (!may_conflict && is_plain(touch) && extends_coalesced_access(address, bytes, entry.return_address)) return;
  check_marked_touch({address, address + bytes}, touch, marks, entry);
}

}  // namespace strictmpi::checks
