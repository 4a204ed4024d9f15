// Checks the values of the standard's hints: their form, and that the ranks agree where they have to.
#pragma once

#include "runtime/communicators/comm.h"

namespace strictmpi::checks {

// False until the program has given mpi_assert_exact_length.
inline bool may_assert_exact_length = false;

void hints_well_formed(const Hints& hints);

// Reports an attempt to change mpi_memory_alloc_kinds on a predefined communicator.
void keeps_memory_kinds(const Comm& comm, const Hints& hints);

enum class HintsOf { kComm, kWindow, kFile };

// Compares the hints that have to be the same on all ranks. The call is collective.
void hints_agree(Comm& comm, const Hints& hints, HintsOf owner);
// Compares all hints, and the error handler if one is given, for a constructor that has made `comm`.
void all_hints_agree(Comm& comm, const Hints& hints, const Errhandler* errhandler = nullptr);
// The same for MPI_Comm_split_type, in which a rank that does not ask for a resource agrees with any.
void resource_types_agree(Comm& comm, const Hints& hints, bool asks_for_resource);

}  // namespace strictmpi::checks
