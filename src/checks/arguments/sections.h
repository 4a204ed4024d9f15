// Checks buffers against the Fortran array descriptors that mpi_f08 passes, and maps a buffer onto an array section
// with gaps.
#pragma once

#include "checks/arguments/buffers.h"

namespace strictmpi::checks {

// Returns the buffer as it really lies in the section. A receive buffer that is larger than a strided section is cut to
// fit.
STRICTMPI_RARE Buffer in_section(const ArrayDescriptor& descriptor, const Buffer& buffer, Reach reach, Name name);

// Finds the wrong types and sizes that the checks against variables and heap blocks have missed.
STRICTMPI_RARE void check_against_descriptor(const ArrayDescriptor& descriptor, const Buffer& buffer, BufferRole role,
                                             Name name, Placement& placement);

STRICTMPI_RARE void is_contiguous(const ArrayDescriptor& descriptor, Name name);

}  // namespace strictmpi::checks
