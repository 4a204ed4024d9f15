// MPI_Dims_create: factors a number of processes into a balanced grid.
#pragma once

#include "runtime/base/types.h"

namespace strictmpi {

// Fills in the sizes that are 0, largest first and as close to each other as possible. The product of the other sizes
// must divide `nodes`.
Counts balanced_dimensions(Count nodes, Counts sizes);

}  // namespace strictmpi
