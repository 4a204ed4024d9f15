// An access to a dynamic window has to happen after the MPI_Win_attach of its memory. The target judges that by
// happens-before, so an access that merely arrives late enough is reported as one that arrives too early is.
#pragma once

#include "runtime/windows/protocol.h"
#include "runtime/windows/window.h"

namespace strictmpi::checks {

void note_attachment(const Window& window, Address base, Count bytes);
void forget_attachment(const Window& window, Address base);
[[gnu::noinline]] void check_attached_before(const Window& window, const IncomingAccess& access);
void forget_attachments(const Window& window);

}  // namespace strictmpi::checks
