#pragma once

#include <filesystem>

#include "mpiexec/command_line.h"

// Programs that were built for another MPI: running those that can be, and noticing those that cannot.
namespace strictmpi::mpiexec {

std::filesystem::path installation_prefix();

// Sets the variables by which a program that this process becomes finds our libraries, and not those it was built with.
void lead_to_own_libraries();

// Whether what waits on a rank's socket is no notice, but what MPICH says to its own launcher.
bool is_greeted_by_pmi(int socket);

bool has_own_mpi(const Program& program);

}  // namespace strictmpi::mpiexec
