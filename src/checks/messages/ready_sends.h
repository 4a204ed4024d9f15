// A ready send is erroneous unless the posting of its receive happens before it. That takes vector clocks from the
// start of the run, which cost too much to keep for every program. So they are kept if the program, or a library that
// it has loaded, imports a function for ready sends. Otherwise only a ready send that arrives early is found.
#pragma once

#include "runtime/p2p/match.h"

namespace strictmpi::checks {

// Called when the process begins to use MPI. Temporarily releases the library's lock.
void keep_clocks_if_ready_sends_are_imported();

void note_ready_send();

// Returns whether the receive of a ready send was not certain to be posted in time.
bool was_not_ready(const Match& match);

}  // namespace strictmpi::checks
