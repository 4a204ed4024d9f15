// The standard forbids conflicting accesses only while they are concurrent, and ranks can synchronize outside MPI:
// through a file, a pipe, a signal or shared memory. The library cannot see what passes there. But a rank has to take
// some input to learn anything, so each input is intercepted and becomes an event in the rank's vector clock.
#pragma once

namespace strictmpi::checks {

// Called at the start of a job that is small enough for messages to carry clocks, and whenever a window is created.
// Temporarily releases the library's lock.
void watch_for_outside_inputs();

// Whether the program can load modules, whose input is not intercepted yet. Each MPI call then has to begin with the
// function below, which temporarily releases the library's lock.
inline bool may_load_modules = false;
void watch_newly_loaded_modules();

}  // namespace strictmpi::checks
