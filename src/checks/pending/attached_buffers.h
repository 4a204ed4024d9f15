// The buffer for buffered sends is MPI's from its attachment on, so it is a pending buffer until it is detached.
#pragma once

#include "runtime/communicators/attached_buffer.h"

namespace strictmpi::checks {

Ref<AttachedBuffer> track_attached(Ref<AttachedBuffer> buffer);
// Ends the tracking, and reports any change. The buffer may be null.
void note_detached(const Ref<AttachedBuffer>& buffer);
// Finalizing detaches the buffers of the process or the session, and those of its communicators.
void note_all_detached(SessionId session);

}  // namespace strictmpi::checks
