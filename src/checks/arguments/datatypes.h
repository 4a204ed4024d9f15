// Validates the arguments of the datatype constructors and of the functions that decode a datatype.
#pragma once

#include "checks/common/name.h"
#include "runtime/datatypes/arrays.h"
#include "runtime/datatypes/constructors.h"

namespace strictmpi::checks {

void subarray_fits(const Counts& sizes, const Counts& subsizes, const Counts& starts);
void distribution_fits(Count size, const DistributedArray& array);

Datatype& predefined_datatype(Datatype& type, Name name);
// Refuses the call if the search for a datatype with the requested properties has returned null.
Datatype& available(Datatype* type);

// MPI_LB and MPI_UB work, with a warning.
void has_no_markers(const Datatypes& types);
void has_contents(const Datatype& type);
// The functions without large counts cannot describe a type that was made with them.
void can_be_described(const Datatype& type, bool with_large_counts);
void has_room(Count room, std::size_t needed, Name name);

}  // namespace strictmpi::checks
