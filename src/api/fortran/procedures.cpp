#include "api/fortran/procedures.h"

#include <cstdlib>

#include "api/fortran/passing.h"

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming): gfortran adds an underscore
extern "C" {

void mpi_comm_dup_fn_(void* /*object*/, void* /*keyval*/, void* /*state*/, const MPI_Aint* in, MPI_Aint* out, int* flag,
                      int* ierror) {
  *out = *in;
  *flag = 1;
  *ierror = MPI_SUCCESS;
}
STRICTMPI_ALIAS(mpi_type_dup_fn_, mpi_comm_dup_fn_);
STRICTMPI_ALIAS(mpi_win_dup_fn_, mpi_comm_dup_fn_);

void mpi_dup_fn_(void* /*object*/, void* /*keyval*/, void* /*state*/, const int* in, int* out, int* flag, int* ierror) {
  *out = *in;
  *flag = 1;
  *ierror = MPI_SUCCESS;
}

void mpi_null_copy_fn_(void* /*object*/, void* /*keyval*/, void* /*state*/, void* /*in*/, void* /*out*/, int* flag,
                       int* ierror) {
  *flag = 0;
  *ierror = MPI_SUCCESS;
}
STRICTMPI_ALIAS(mpi_comm_null_copy_fn_, mpi_null_copy_fn_);
STRICTMPI_ALIAS(mpi_type_null_copy_fn_, mpi_null_copy_fn_);
STRICTMPI_ALIAS(mpi_win_null_copy_fn_, mpi_null_copy_fn_);

void mpi_null_delete_fn_(void* /*object*/, void* /*keyval*/, void* /*value*/, void* /*state*/, int* ierror) {
  *ierror = MPI_SUCCESS;
}
STRICTMPI_ALIAS(mpi_comm_null_delete_fn_, mpi_null_delete_fn_);
STRICTMPI_ALIAS(mpi_type_null_delete_fn_, mpi_null_delete_fn_);
STRICTMPI_ALIAS(mpi_win_null_delete_fn_, mpi_null_delete_fn_);

void mpi_conversion_fn_null_() {
  std::abort();
}

void mpi_conversion_fn_null_c_() {
  std::abort();
}

void mpi_f_sync_reg_(void* /*buffer*/) {}
STRICTMPI_ALIAS(pmpi_f_sync_reg_, mpi_f_sync_reg_);

// These are the names in the other MPIs' mpi_f08.
#ifndef MPI_ABI_VERSION
// NOLINTBEGIN(bugprone-reserved-identifier): as gfortran spells them
#define STRICTMPI_CALLBACKS(object)                                                        \
  STRICTMPI_ALIAS(__mpi_f08_callbacks_MOD_mpi_##object##_dup_fn, mpi_comm_dup_fn_);        \
  STRICTMPI_ALIAS(__mpi_f08_callbacks_MOD_mpi_##object##_null_copy_fn, mpi_null_copy_fn_); \
  STRICTMPI_ALIAS(__mpi_f08_callbacks_MOD_mpi_##object##_null_delete_fn, mpi_null_delete_fn_)

STRICTMPI_CALLBACKS(comm);
STRICTMPI_CALLBACKS(type);
STRICTMPI_CALLBACKS(win);
STRICTMPI_ALIAS(__mpi_f08_callbacks_MOD_mpi_conversion_fn_null, mpi_conversion_fn_null_);
// NOLINTEND(bugprone-reserved-identifier)
STRICTMPI_ALIAS(mpi_f_sync_reg_f08ts_, mpi_f_sync_reg_);
STRICTMPI_ALIAS(mpi_f_sync_reg_f08_, mpi_f_sync_reg_);
STRICTMPI_ALIAS(pmpi_f_sync_reg_f08_, mpi_f_sync_reg_);
#endif

void strictmpi_sizeof_(const strictmpi::ArrayDescriptor* variable, int* size, int* ierror) {
  *size = static_cast<int>(variable->element_bytes);
  strictmpi::api::fortran::set_ierror(ierror, MPI_SUCCESS);
}
}
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop
