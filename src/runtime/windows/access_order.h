// The order in which locks and atomic accesses reach a window is a free choice of the target's. Under a scheduler, a
// packet that comes before its turn is deferred, together with all that its origin sends to the window after it.
#pragma once

#include <functional>

#include "runtime/windows/access.h"
#include "runtime/windows/protocol.h"

namespace strictmpi {

enum class Turn {
  kNone,
  kAccess,
  // A lock's turn is logged only when it is granted, since a shared one can overtake those that came before it.
  kLock,
};

// Calls `handle` for a packet from `origin`, now or later.
void handle_in_order(Context window, Peer origin, Turn turn, std::function<void()> handle);
// Logs that it was the turn of this rank of the window.
void note_turn(const Window& window, int rank);
// Handles all that the scheduler now allows.
void handle_deferred_accesses();

// The origin's side of the trace (protocol/trace.h).
void trace_lock(Window& window, int rank, LockType type);
void trace_atomic_access(const RemoteBuffer& target, Builtin op, bool fetches);
// The keys that are released when `rank` handles this rank's accesses, and when a signal is sent to `rank`. The key of
// a lock's signal is released by its unlock.
std::uint64_t key_of_own_accesses(const Window& window, int rank);
std::uint64_t key_of_signals(const Window& window, int rank, WindowSignal::Meaning meaning);

}  // namespace strictmpi
