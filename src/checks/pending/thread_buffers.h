// Finds blocking calls on two threads of an OpenMP team that use the same memory, with no happens-before between them.
// Tasks and sections are left out, since those that one thread runs can rightly share that thread's memory. So is a
// team whose order can differ between runs, since the verdict would too.
#pragma once

#include "checks/pending/pending_buffer.h"
#include "runtime/requests/request.h"

namespace strictmpi::checks {

// Called as a blocking call on a forked logical thread ends. `at_start` is what that thread knew as the call began.
STRICTMPI_RARE void check_against_other_threads(std::span<const BufferUse> uses, const Status& status,
                                                const VectorClock& at_start);
void forget_thread_buffers(Interval released);

}  // namespace strictmpi::checks
