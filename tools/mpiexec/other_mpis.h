// Deals with programs that were built for another MPI: redirects them to our libraries where that is possible, and
// detects those that still use their own.
#pragma once

#include <filesystem>

#include "mpiexec/command_line.h"

namespace strictmpi::mpiexec {

std::filesystem::path installation_prefix();

// Sets the variables that make a program which this process executes load our libraries, and not those it was built
// with.
void redirect_to_own_libraries();

// Sets the variables from which programs and scripts learn their rank under Open MPI's and MPICH's launchers, for a
// world on one host.
void export_position_as_other_launchers(int rank, int size);

// Whether the unread data on a rank's socket is no monitor message, but the PMI greeting that MPICH sends its launcher.
bool has_pmi_greeting(int socket);

// Whether the program's file has another MPI linked into it.
bool has_own_mpi(const Program& program);

}  // namespace strictmpi::mpiexec
