// Numbers the program's threads in a way that does not depend on which of them calls MPI first.
#pragma once

#include "runtime/protocol/choices.h"

namespace strictmpi {

// Threads are numbered in the order of their creation, which is taken from their ids. The main thread has 0.
protocol::Stream number_of_this_thread();

}  // namespace strictmpi
