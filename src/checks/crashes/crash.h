// Handles the signals of a crash. The handler writes a crash record into the rank's shared memory, where the monitor
// finds it after the process has died.
#pragma once

namespace strictmpi::checks {

// Installs the handler for each crash signal that the program does not handle itself. The signal still kills the
// process.
void catch_crashes();
// Calls catch_crashes() while the library is being loaded, if running under mpiexec. An array in main can overflow the
// stack before MPI_Init.
void catch_early_crashes();

// Gives the calling thread an alternate signal stack, so that the handler can run after a stack overflow.
void prepare_thread_for_crash();

}  // namespace strictmpi::checks
