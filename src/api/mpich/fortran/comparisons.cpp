// The comparisons of handles in MPICH's modules.

#include "api/fortran/module_procedures.h"

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): as gfortran spells MPICH's names

#define STRICTMPI_COMPARISONS_OF(handle)                                                                           \
  STRICTMPI_COMPARISONS(__mpi_constants_MOD_##handle##eq, __mpi_constants_MOD_##handle##neq)                       \
  STRICTMPI_COMPARISONS(__mpi_f08_types_MOD_mpi_##handle##_eq, __mpi_f08_types_MOD_mpi_##handle##_neq)             \
  STRICTMPI_COMPARISONS(__mpi_f08_types_MOD_mpi_##handle##_f08_eq_f, __mpi_f08_types_MOD_mpi_##handle##_f08_neq_f) \
  STRICTMPI_COMPARISONS(__mpi_f08_types_MOD_mpi_##handle##_f_eq_f08, __mpi_f08_types_MOD_mpi_##handle##_f_neq_f08)

#pragma GCC visibility push(default)
extern "C" {

STRICTMPI_COMPARISONS_OF(comm)
STRICTMPI_COMPARISONS_OF(datatype)
STRICTMPI_COMPARISONS_OF(errhandler)
STRICTMPI_COMPARISONS_OF(file)
STRICTMPI_COMPARISONS_OF(group)
STRICTMPI_COMPARISONS_OF(info)
STRICTMPI_COMPARISONS_OF(message)
STRICTMPI_COMPARISONS_OF(op)
STRICTMPI_COMPARISONS_OF(request)
STRICTMPI_COMPARISONS_OF(session)
STRICTMPI_COMPARISONS_OF(win)
}
#pragma GCC visibility pop

// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
