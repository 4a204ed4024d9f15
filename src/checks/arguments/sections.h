#pragma once

#include "checks/arguments/buffers.h"

// Checks buffers against the descriptors that mpi_f08 passes.
namespace strictmpi::checks {

// Where the buffer really lies. A receive that is larger than a strided section is cut to fit.
STRICTMPI_RARE Buffer in_section(const ArrayDescriptor& descriptor, const Buffer& buffer, Reach reach, Name name);

// Finds the wrong types and sizes that the program's variables and heap blocks have not shown.
STRICTMPI_RARE void check_against_descriptor(const ArrayDescriptor& descriptor, const Buffer& buffer, BufferRole role,
                                             Name name, Placement& placement);

STRICTMPI_RARE void is_contiguous(const ArrayDescriptor& descriptor, Name name);

}  // namespace strictmpi::checks
