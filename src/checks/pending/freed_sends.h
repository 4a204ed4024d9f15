// Once a send's request is freed, only a later message or synchronization can tell the program that the send is
// complete. So its buffer stays pending until the rank's next MPI call, unless the rank takes input from outside MPI.
#pragma once

#include "runtime/requests/request.h"

namespace strictmpi::checks {

// Called before a request is freed. Does nothing unless it is a send that the previous call has started.
void watch_freed_send(Request& request);

// While the flag is set, each MPI call has to begin with check_freed_send().
inline bool has_freed_send = false;
STRICTMPI_RARE void check_freed_send();
// Ends the watch if the rank may have learnt of the completion by now.
STRICTMPI_RARE void drop_freed_send_after_input();

}  // namespace strictmpi::checks
