// MPI_Sizeof in MPICH's modules, which have a procedure for each type.

#include "api/fortran/module_procedures.h"

#define STRICTMPI_F08_SIZEOF(type, bytes) STRICTMPI_SIZEOF(__mpi_f08_types_MOD_mpi_sizeof_##type, bytes)

// The procedure whose name ends in "v" is for arrays.
#define STRICTMPI_OLDER_SIZEOF(type, bytes)                    \
  STRICTMPI_SIZEOF(__mpi_sizeofs_MOD_mpi_sizeof_##type, bytes) \
  STRICTMPI_SIZEOF(__mpi_sizeofs_MOD_mpi_sizeof_##type##v, bytes)

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): as gfortran spells MPICH's names
extern "C" {

STRICTMPI_F08_SIZEOF(character, 1)
STRICTMPI_F08_SIZEOF(logical, 4)
STRICTMPI_F08_SIZEOF(xint8, 1)
STRICTMPI_F08_SIZEOF(xint16, 2)
STRICTMPI_F08_SIZEOF(xint32, 4)
STRICTMPI_F08_SIZEOF(xint64, 8)
STRICTMPI_F08_SIZEOF(xreal32, 4)
STRICTMPI_F08_SIZEOF(xreal64, 8)
STRICTMPI_F08_SIZEOF(xreal128, 16)
STRICTMPI_F08_SIZEOF(xcomplex32, 8)
STRICTMPI_F08_SIZEOF(xcomplex64, 16)
STRICTMPI_F08_SIZEOF(xcomplex128, 32)

STRICTMPI_OLDER_SIZEOF(ch, 1)
STRICTMPI_OLDER_SIZEOF(ch1, 1)
STRICTMPI_OLDER_SIZEOF(i, 4)
STRICTMPI_OLDER_SIZEOF(i1, 1)
STRICTMPI_OLDER_SIZEOF(i2, 2)
STRICTMPI_OLDER_SIZEOF(i4, 4)
STRICTMPI_OLDER_SIZEOF(i8, 8)
STRICTMPI_OLDER_SIZEOF(l, 4)
STRICTMPI_OLDER_SIZEOF(l4, 4)
STRICTMPI_OLDER_SIZEOF(r, 4)
STRICTMPI_OLDER_SIZEOF(r4, 4)
STRICTMPI_OLDER_SIZEOF(r8, 8)
STRICTMPI_OLDER_SIZEOF(d, 8)
STRICTMPI_OLDER_SIZEOF(cx, 8)
STRICTMPI_OLDER_SIZEOF(cx8, 8)
STRICTMPI_OLDER_SIZEOF(cx16, 16)
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
#pragma GCC visibility pop
