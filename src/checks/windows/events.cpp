#include "checks/windows/events.h"

#include "checks/instrumented/sweeps.h"
#include "checks/pending/window_loans.h"
#include "checks/races/assertions.h"
#include "checks/races/exposures.h"
#include "checks/races/local_accesses.h"

namespace strictmpi::checks {

Ref<Window> window_made(Ref<Window> window) {
  Strand::is_in_use = true;
  memory_attached(*window, window->base, window->own().size);
  return window;
}

STRICTMPI_RARE void window_freed(const Window& window) {
  report_window_memory_out_of_scope(window);
  withdraw_memory(window);
  end_window_loans(window);
  ExposedMemory::forget(window);
  forget_assertions(window);
}

void memory_attached(const Window& window, Address base, Count bytes) {
  lend_window_memory(window, base, bytes);
  expose_memory(window, base, bytes);
}

void memory_detached(const Window& window, Address base) {
  take_back_window_memory(window, base);
  withdraw_memory(window, base);
}

void before_fence(const Window& window, unsigned assertions) {
  report_window_memory_out_of_scope(window);
  assert_at_fence(window, assertions);
}

void before_post(const Window& window, unsigned assertions) {
  report_window_memory_out_of_scope(window);
  assert_at_post(window, assertions);
}

void target_synchronized(const Window& window) {
  watch_for_stores(window);
}

void accesses_completed(const Window& window, int rank) {
  return_origin_buffers(window, rank);
  stop_watching_for_stores(window);
}

VectorClock access_arrived(const Window& window, const ArrivedAccess& access) {
  report_window_memory_out_of_scope(window);
  check_against_assertions(window, access.fragment);
  return ExposedMemory::of(window).add(access);
}

void signal_arrived(const Window& window, const WindowSignal& signal, const VectorClock& past) {
  using enum WindowSignal::Meaning;
  check_against_assertions(window, signal, past);
  if (signal.meaning == kFlush || signal.meaning == kUnlock)
    ExposedMemory::of(window).note_flush(signal.sender_rank, signal.moment);
}

// A rank calls it round its loads and stores of flags.
void copies_synchronized(const Window& window) {
  note_polling_call();
  ExposedMemory& exposed = ExposedMemory::of(window);
  exposed.published.add(share_past());
  learn(exposed.published);
  if (!is_instrumented) exposed.note_any_polled();
  stop_watching_for_stores(window);
}

}  // namespace strictmpi::checks
