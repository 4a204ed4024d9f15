// Lists the Fortran sentinels of the standard ABI: the common blocks of the bindings, and the variables of mpi_f08. The
// Fortran modules define these symbols.

#include <mpi.h>

#include "api/fortran/sentinels.h"

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming): gfortran adds an underscore
extern "C" {
extern int strictmpi_bottom_;
extern int strictmpi_in_place_;
extern int strictmpi_buffer_automatic_;
extern MPI_Status strictmpi_status_ignore_;
extern MPI_Status strictmpi_statuses_ignore_;
extern int strictmpi_errcodes_ignore_;
extern int strictmpi_unweighted_;
extern int strictmpi_weights_empty_;
extern char strictmpi_argv_null_;
extern char strictmpi_argvs_null_;
extern MPI_Status strictmpi_f08_status_ignore;
extern MPI_Status strictmpi_f08_statuses_ignore;
}
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop

namespace strictmpi::api::fortran {

const Sentinels sentinels = {
    .bottom = {&strictmpi_bottom_},
    .in_place = {&strictmpi_in_place_},
    .buffer_automatic = {&strictmpi_buffer_automatic_},
    .status_ignore = {&strictmpi_status_ignore_, &strictmpi_f08_status_ignore},
    .statuses_ignore = {&strictmpi_statuses_ignore_, &strictmpi_f08_statuses_ignore},
    .errcodes_ignore = {&strictmpi_errcodes_ignore_},
    .unweighted = {&strictmpi_unweighted_},
    .weights_empty = {&strictmpi_weights_empty_},
    .argv_null = {&strictmpi_argv_null_},
    .argvs_null = {&strictmpi_argvs_null_},
};

}  // namespace strictmpi::api::fortran
