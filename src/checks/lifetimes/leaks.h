// Reports the objects that the program has not freed, and the requests that it has not completed, when it finalizes or
// exits. A `session` parameter selects the objects of one session, of MPI_Init (kWorldModel), or of neither
// (kNoSession).
#pragma once

#include "runtime/objects/object.h"

namespace strictmpi::checks {

// Must be called before finalization makes any progress, which may write to buffers that no longer exist.
void report_active_requests(SessionId session);

// Reports the other objects that the program still holds, and freed receives that nothing has matched. Called once all
// ranks have finalized, so that an aborted job reports no leaks.
void report_leaks(SessionId session);

// Reports info objects and error handlers, which can still be freed after finalization.
void report_leaks_at_exit();

void report_leak(const Object& object);

}  // namespace strictmpi::checks
