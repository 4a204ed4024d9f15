// The procedures that only Fortran has, such as the predefined attribute callbacks, under gfortran's external names.
#pragma once

#include <mpi.h>

#include "api/c/alias.h"
#include "runtime/calls/fortran_call.h"

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming): gfortran adds an underscore
extern "C" {

void mpi_comm_dup_fn_(void* object, void* keyval, void* state, const MPI_Aint* in, MPI_Aint* out, int* flag,
                      int* ierror);
void mpi_dup_fn_(void* object, void* keyval, void* state, const int* in, int* out, int* flag, int* ierror);
void mpi_null_copy_fn_(void* object, void* keyval, void* state, void* in, void* out, int* flag, int* ierror);
void mpi_null_delete_fn_(void* object, void* keyval, void* value, void* state, int* ierror);

// The next two procedures are sentinels for "no conversion function", and are never called.
void mpi_conversion_fn_null_();
void mpi_conversion_fn_null_c_();

// MPI_F_sync_reg does nothing. The call is enough, since the compiler has to assume that it changes the buffer.
void mpi_f_sync_reg_(void* buffer);
void strictmpi_sizeof_(const strictmpi::ArrayDescriptor* variable, int* size, int* ierror);
}
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop
