// With --pedantic, finds memory that is freed while an inactive persistent request still has it as a buffer.
#pragma once

#include "checks/pending/pending_buffer.h"
#include "runtime/requests/request.h"

namespace strictmpi::checks {

// Does nothing unless the current call makes a persistent request.
STRICTMPI_RARE void remember_if_persistent(const Request& request, std::span<const BufferUse> uses);
STRICTMPI_RARE void forget_buffers_of(const Request& request);

void report_if_of_inactive_request(Interval memory, absl::FunctionRef<ShownCall()> releasing_call);

}  // namespace strictmpi::checks
