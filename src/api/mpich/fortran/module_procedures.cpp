// The procedures of MPICH's modules that programs import: comparisons of handles, and the predefined callbacks.

#include "api/fortran/procedures.h"

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): as gfortran spells MPICH's names

#define STRICTMPI_COMPARISONS(handle)                                                \
  STRICTMPI_ALIAS(__mpi_constants_MOD_##handle##eq, strictmpi_is_same);              \
  STRICTMPI_ALIAS(__mpi_constants_MOD_##handle##neq, strictmpi_is_other);            \
  STRICTMPI_ALIAS(__mpi_f08_types_MOD_mpi_##handle##_eq, strictmpi_is_same);         \
  STRICTMPI_ALIAS(__mpi_f08_types_MOD_mpi_##handle##_neq, strictmpi_is_other);       \
  STRICTMPI_ALIAS(__mpi_f08_types_MOD_mpi_##handle##_f08_eq_f, strictmpi_is_same);   \
  STRICTMPI_ALIAS(__mpi_f08_types_MOD_mpi_##handle##_f08_neq_f, strictmpi_is_other); \
  STRICTMPI_ALIAS(__mpi_f08_types_MOD_mpi_##handle##_f_eq_f08, strictmpi_is_same);   \
  STRICTMPI_ALIAS(__mpi_f08_types_MOD_mpi_##handle##_f_neq_f08, strictmpi_is_other)

#define STRICTMPI_CALLBACKS(object)                                                          \
  STRICTMPI_ALIAS(__mpi_f08_callbacks_MOD_mpi_##object##_dup_fn, strictmpi_dup);             \
  STRICTMPI_ALIAS(__mpi_f08_callbacks_MOD_mpi_##object##_null_copy_fn, strictmpi_null_copy); \
  STRICTMPI_ALIAS(__mpi_f08_callbacks_MOD_mpi_##object##_null_delete_fn, strictmpi_null_delete)

#pragma GCC visibility push(default)
extern "C" {

int strictmpi_is_same(const int* one, const int* other) {
  return *one == *other ? 1 : 0;
}

int strictmpi_is_other(const int* one, const int* other) {
  return *one != *other ? 1 : 0;
}

STRICTMPI_COMPARISONS(comm);
STRICTMPI_COMPARISONS(datatype);
STRICTMPI_COMPARISONS(errhandler);
STRICTMPI_COMPARISONS(file);
STRICTMPI_COMPARISONS(group);
STRICTMPI_COMPARISONS(info);
STRICTMPI_COMPARISONS(message);
STRICTMPI_COMPARISONS(op);
STRICTMPI_COMPARISONS(request);
STRICTMPI_COMPARISONS(session);
STRICTMPI_COMPARISONS(win);

// An alias can only be of a function in its own file.

void strictmpi_dup(void* object, void* keyval, void* state, const MPI_Aint* in, MPI_Aint* out, int* flag, int* ierror) {
  mpi_comm_dup_fn_(object, keyval, state, in, out, flag, ierror);
}

void strictmpi_null_copy(void* object, void* keyval, void* state, void* in, void* out, int* flag, int* ierror) {
  mpi_null_copy_fn_(object, keyval, state, in, out, flag, ierror);
}

void strictmpi_null_delete(void* object, void* keyval, void* value, void* state, int* ierror) {
  mpi_null_delete_fn_(object, keyval, value, state, ierror);
}

STRICTMPI_CALLBACKS(comm);
STRICTMPI_CALLBACKS(type);
STRICTMPI_CALLBACKS(win);

void mpi_f_sync_reg_f08ts_(void* /*buffer*/) {}
}
#pragma GCC visibility pop

// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
