#pragma once

#include "checks/arguments/buffers.h"

// Checks buffers against the descriptors that mpi_f08 passes.
namespace strictmpi::checks {

// Where the buffer really lies. A receive that is larger than a strided section is cut to fit.
Buffer in_section(const ArrayDescriptor& descriptor, const Buffer& buffer, Reach reach, Name name);

// Finds the wrong types and sizes that the program's variables and heap blocks have not shown.
void check_against_descriptor(const ArrayDescriptor& descriptor, const Buffer& buffer, BufferRole role, Name name,
                              Placement& placement);

void is_contiguous(const ArrayDescriptor& descriptor, Name name);

}  // namespace strictmpi::checks
