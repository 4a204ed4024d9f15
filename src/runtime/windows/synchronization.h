// The synchronization calls of RMA, which open and close epochs and complete accesses: fence, post-start-complete-wait,
// locks and flushes. The calls also pass on the vector clocks that make up happens-before between ranks. The checks
// have already verified that a call is allowed in the window's current epochs.
#pragma once

#include "runtime/windows/window.h"

namespace strictmpi {

// The MPI_MODE_ constants, as bits.
enum Assertion : unsigned {
  kNoCheck = 1,
  kNoStore = 2,
  kNoPut = 4,
  kNoPrecede = 8,
  kNoSucceed = 16,
};

void window_fence(Window& window, unsigned assertions);

void window_post(Window& window, const Members& origins, unsigned assertions);
void window_start(Window& window, const Members& targets, unsigned assertions);
void window_complete(Window& window);
void window_wait(Window& window);
bool window_test(Window& window);

// The next four functions do nothing if `rank` is kProcNull.
void window_lock(Window& window, LockType type, int rank, unsigned assertions);
void window_unlock(Window& window, int rank);
void window_flush(Window& window, int rank);
void window_flush_local(Window& window, int rank);

void window_lock_all(Window& window, unsigned assertions);
void window_unlock_all(Window& window);
void window_flush_all(Window& window);
void window_flush_local_all(Window& window);
void window_sync();

// Makes progress and applies flow control after an access, so that a long epoch does not pile up accesses at the
// origin.
void throttle_accesses();

}  // namespace strictmpi
