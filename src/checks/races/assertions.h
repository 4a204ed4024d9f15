// Finds the MPI_MODE_ assertions of RMA synchronization calls (NOPUT and NOCHECK) that other ranks prove false.
// no_store.h checks MPI_MODE_NOSTORE.
#pragma once

#include "runtime/clocks/vector_clock.h"
#include "runtime/windows/protocol.h"

namespace strictmpi::checks {

// assert_at_fence() and assert_at_post() check and record the assertions of the current call, before it is carried out.
void assert_at_fence(const Window& window, unsigned assertions);
void assert_at_post(const Window& window, unsigned assertions);
void check_start_against_post(const Window& window, int rank, unsigned assertions);

STRICTMPI_RARE void report_false_assertion(const char* assertion, const ShownCall& asserting, const std::string& reason,
                                           const char* role, const ShownCall& evidence);

void check_against_assertions(const Window& window, const AccessFragment& fragment);
void check_against_assertions(const Window& window, const WindowSignal& signal, const VectorClock& clock);

void forget_assertions(const Window& window);

}  // namespace strictmpi::checks
