// Checks buffers against the hint mpi_assert_memory_alloc_kinds of their communicator, window, file or session.
#pragma once

#include <span>

#include "checks/pending/pending_buffer.h"
#include "runtime/objects/errhandler.h"

namespace strictmpi::checks {

// False until the program has given the hint.
inline bool may_assert_memory_kinds = false;

// `owner` may be null.
STRICTMPI_RARE void check_memory_kinds(std::span<const BufferUse> uses, const ErrorTarget* owner);

}  // namespace strictmpi::checks
