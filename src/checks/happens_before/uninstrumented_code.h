// Threads can synchronize through atomics in code that was built without -fsanitize=mpi, where no hook sees them.
// Nothing tells when a thread runs such code, so the order of a process's threads is known only if it has none.
#pragma once

namespace strictmpi::checks {

// Called at the end of MPI_Init, to tell the libraries of the network and the launcher from the program's.
void note_own_libraries();

// The C library and the languages' runtimes do not count, since they synchronize a program's threads only by locks.
bool has_uninstrumented_code();

}  // namespace strictmpi::checks
