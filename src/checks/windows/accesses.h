// Validates the arguments of RMA operations at the origin (bounds, sizes, type signatures and operations), and the
// attaching and detaching of memory in dynamic windows.
#pragma once

#include "checks/arguments/buffers.h"
#include "runtime/windows/access.h"

namespace strictmpi::checks {

// Returns the target buffer of an RMA operation, which must lie within the target's window.
RemoteBuffer remote_buffer(Window& window, int rank, Count displacement, Count count, const Datatype& type, Use use,
                           Name name);

// As with a send and a receive, the data must fit its destination, and the type signatures must match.
void put_fits(const Buffer& origin, const RemoteBuffer& target);
void get_fits(const Buffer& result, const char* datatype_parameter, const RemoteBuffer& target);
// Checks that the three buffers are built from the same predefined type, and that the type suits the operation. Empty
// buffers are ignored.
void can_accumulate(const Buffer& origin, const Buffer& result, const RemoteBuffer& target, const Op& op);

void is_dynamic(const Window& window);
void is_not_dynamic(const Window& window);
void can_attach(const Window& window, Address base, Count bytes);
void is_attached(const Window& window, Address base);

}  // namespace strictmpi::checks
