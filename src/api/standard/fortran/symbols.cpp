// The common blocks of mpif.h, and the variables of the modules.

#include <mpi.h>

#include "api/fortran/sentinels.h"

#define STRICTMPI_SENTINEL(name, Type) \
  Type strictmpi_##name##_;            \
  extern Type strictmpi_module_##name

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming): gfortran adds an underscore
extern "C" {
STRICTMPI_SENTINEL(bottom, int);
STRICTMPI_SENTINEL(in_place, int);
STRICTMPI_SENTINEL(buffer_automatic, int);
STRICTMPI_SENTINEL(status_ignore, MPI_Status);
STRICTMPI_SENTINEL(statuses_ignore, MPI_Status);
STRICTMPI_SENTINEL(errcodes_ignore, int);
STRICTMPI_SENTINEL(unweighted, int);
STRICTMPI_SENTINEL(weights_empty, int);
STRICTMPI_SENTINEL(argv_null, char);
STRICTMPI_SENTINEL(argvs_null, char);
extern MPI_Status strictmpi_f08_status_ignore;
extern MPI_Status strictmpi_f08_statuses_ignore;
}
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop

#define STRICTMPI_IN_BOTH_MODULES(name) \
  { &strictmpi_##name##_, &strictmpi_module_##name, &strictmpi_module_##name }

namespace strictmpi::api::fortran {

const Sentinels sentinels = {
    .bottom = STRICTMPI_IN_BOTH_MODULES(bottom),
    .in_place = STRICTMPI_IN_BOTH_MODULES(in_place),
    .buffer_automatic = STRICTMPI_IN_BOTH_MODULES(buffer_automatic),
    .status_ignore = {&strictmpi_status_ignore_, &strictmpi_module_status_ignore, &strictmpi_f08_status_ignore},
    .statuses_ignore = {&strictmpi_statuses_ignore_, &strictmpi_module_statuses_ignore, &strictmpi_f08_statuses_ignore},
    .errcodes_ignore = STRICTMPI_IN_BOTH_MODULES(errcodes_ignore),
    .unweighted = STRICTMPI_IN_BOTH_MODULES(unweighted),
    .weights_empty = STRICTMPI_IN_BOTH_MODULES(weights_empty),
    .argv_null = STRICTMPI_IN_BOTH_MODULES(argv_null),
    .argvs_null = STRICTMPI_IN_BOTH_MODULES(argvs_null),
};

}  // namespace strictmpi::api::fortran
