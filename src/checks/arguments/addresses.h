// Arithmetic on absolute addresses. With --pedantic, it has to stay within one variable or heap block, and an address
// may not be stored as an MPI_Count.
#pragma once

#include "checks/common/name.h"
#include "runtime/datatypes/datatype.h"

namespace strictmpi::checks {

Address address_sum(Address base, Count displacement);
Count address_difference(Address first, Address second);

// Whether a displacement from MPI_BOTTOM is the address of real memory.
[[gnu::noinline]] bool is_mapped(Address address);
// For a datatype that is used with MPI_BOTTOM.
STRICTMPI_RARE void has_no_address_as_count(const Datatype& type, Name name);

}  // namespace strictmpi::checks
