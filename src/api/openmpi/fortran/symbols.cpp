// Defines the Fortran sentinels of Open MPI's ABI. All three bindings share these common blocks.

#include <mpi.h>

#include "api/fortran/sentinels.h"

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming): Open MPI's names
extern "C" {

int mpi_fortran_bottom_;
int mpi_fortran_in_place_;
int mpi_fortran_buffer_automatic_;
MPI_Status mpi_fortran_status_ignore_;
MPI_Status mpi_fortran_statuses_ignore_;
int mpi_fortran_errcodes_ignore_;
int mpi_fortran_unweighted_;
int mpi_fortran_weights_empty_;
char mpi_fortran_argv_null_;
char mpi_fortran_argvs_null_;
}
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop

namespace strictmpi::api::fortran {

const Sentinels sentinels = {
    .bottom = {&mpi_fortran_bottom_},
    .in_place = {&mpi_fortran_in_place_},
    .buffer_automatic = {&mpi_fortran_buffer_automatic_},
    .status_ignore = {&mpi_fortran_status_ignore_},
    .statuses_ignore = {&mpi_fortran_statuses_ignore_},
    .errcodes_ignore = {&mpi_fortran_errcodes_ignore_},
    .unweighted = {&mpi_fortran_unweighted_},
    .weights_empty = {&mpi_fortran_weights_empty_},
    .argv_null = {&mpi_fortran_argv_null_},
    .argvs_null = {&mpi_fortran_argvs_null_},
};

}  // namespace strictmpi::api::fortran
