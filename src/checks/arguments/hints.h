// Checks calls against the mpi_assert_ hints of their communicator.
#pragma once

#include <string_view>

#include "runtime/communicators/comm.h"

namespace strictmpi::checks {

// Reports the current call if the hint `key` is "true". The caller has found that the call does what the hint rules
// out.
void not_asserted(const Comm& comm, std::string_view key);

inline void wildcards_allowed(const Comm& comm, int source, int tag) {
  if (source == kAnySource) not_asserted(comm, "mpi_assert_no_any_source");
  if (tag == kAnyTag) not_asserted(comm, "mpi_assert_no_any_tag");
}

}  // namespace strictmpi::checks
