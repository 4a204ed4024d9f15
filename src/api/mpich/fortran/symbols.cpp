// Defines the Fortran sentinels of the MPICH ABI: the common blocks of its mpif.h and mpi module, and the variables of
// its mpi_f08.

#include <mpi.h>

#include "api/fortran/sentinels.h"

#define STRICTMPI_LINK_CONSTANT(name) __mpi_f08_link_constants_MOD_mpi_##name

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): MPICH's names
extern "C" {

struct FirstBlock {
  int bottom;
  int in_place;
  MPI_Status status_ignore;
} mpipriv1_;

struct SecondBlock {
  MPI_Status statuses_ignore;
  int errcodes_ignore;
} mpipriv2_;

struct CharacterBlock {
  char argvs_null;
  char argv_null;
} mpiprivc_;

int mpifcmb5_;
int mpifcmb9_;
int mpifcmba_;

int MPIR_F08_MPI_BOTTOM;
int MPIR_F08_MPI_IN_PLACE;
MPI_Status MPIR_F08_MPI_STATUS_IGNORE_OBJ;
MPI_Status MPIR_F08_MPI_STATUSES_IGNORE_OBJ;
int STRICTMPI_LINK_CONSTANT(buffer_automatic);
int STRICTMPI_LINK_CONSTANT(errcodes_ignore);
int STRICTMPI_LINK_CONSTANT(unweighted);
int STRICTMPI_LINK_CONSTANT(weights_empty);
char STRICTMPI_LINK_CONSTANT(argv_null);
char STRICTMPI_LINK_CONSTANT(argvs_null);
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
#pragma GCC visibility pop

namespace strictmpi::api::fortran {

const Sentinels sentinels = {
    .bottom = {&mpipriv1_.bottom, &MPIR_F08_MPI_BOTTOM},
    .in_place = {&mpipriv1_.in_place, &MPIR_F08_MPI_IN_PLACE},
    .buffer_automatic = {&mpifcmba_, &STRICTMPI_LINK_CONSTANT(buffer_automatic)},
    .status_ignore = {&mpipriv1_.status_ignore, &MPIR_F08_MPI_STATUS_IGNORE_OBJ},
    .statuses_ignore = {&mpipriv2_.statuses_ignore, &MPIR_F08_MPI_STATUSES_IGNORE_OBJ},
    .errcodes_ignore = {&mpipriv2_.errcodes_ignore, &STRICTMPI_LINK_CONSTANT(errcodes_ignore)},
    .unweighted = {&mpifcmb5_, &STRICTMPI_LINK_CONSTANT(unweighted)},
    .weights_empty = {&mpifcmb9_, &STRICTMPI_LINK_CONSTANT(weights_empty)},
    .argv_null = {&mpiprivc_.argv_null, &STRICTMPI_LINK_CONSTANT(argv_null)},
    .argvs_null = {&mpiprivc_.argvs_null, &STRICTMPI_LINK_CONSTANT(argvs_null)},
};

}  // namespace strictmpi::api::fortran
