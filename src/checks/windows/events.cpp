#include "checks/windows/events.h"

#include "checks/arguments/hint_values.h"
#include "checks/happens_before/library_locks.h"
#include "checks/happens_before/openmp_threads.h"
#include "checks/happens_before/outside_inputs.h"
#include "checks/instrumented/coalescing.h"
#include "checks/pending/window_buffers.h"
#include "checks/races/assertions.h"
#include "checks/races/attachments.h"
#include "checks/races/exposed_memory.h"
#include "checks/races/local_accesses.h"
#include "checks/races/locked_exposure.h"
#include "checks/races/no_store.h"
#include "checks/races/shared_accesses.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"

namespace strictmpi::checks {

static void check_hints_about_exposures(const Window& window) {
  auto check = [&](const char* key, Count Exposure::*field) {
    auto differs = [&](const auto& target) { return target.exposure.*field != window.own().*field; };
    if (window.hints.get(key) == "true" && std::ranges::any_of(window.targets, differs))
      report(problem::InfoAssertion{current_function(), key, phrase::a_window(), {}});
  };
  check("same_size", &Exposure::size);
  check("same_disp_unit", &Exposure::unit);
  hints_agree(*window.comm, window.hints, HintsOf::kWindow);
}

Ref<Window> window_created(Ref<Window> window) {
  LogicalThread::is_in_use = LogicalThread::times_postings = true;
  LogicalThread::before_learning_hook = ExposedMemory::look_for_stores;
  LogicalThread::before_synchronizing_hook = ExposedMemory::look_for_shared_stores;
  check_hints_about_exposures(*window);
  ExposedMemory::of(*window);
  memory_attached(*window, window->base, window->own().size);
  watch_for_outside_inputs();
  if (may_share_memory()) note_shared_window();
  watch_for_library_locks();
  if (!can_check_loads_and_stores(*window)) return window;
  may_lock_between_ranks = true;
  for (int rank = 0; rank < window->size(); ++rank)
    expose_memory(*window, window->targets[rank].shared_base, window->targets[rank].exposure.size, rank);
  return window;
}

STRICTMPI_RARE void window_freed(const Window& window) {
  report_window_memory_out_of_scope(window);
  withdraw_memory(window);
  untrack_window_buffers(window);
  ExposedMemory::forget(window);
  forget_assertions(window);
  forget_attachments(window);
  forget_exposures(window);
  forget_stores(window);
}

void memory_attached(const Window& window, Address base, Count bytes) {
  track_window_memory(window, base, bytes);
  if (window.flavor == Flavor::kDynamic) note_attachment(window, base, bytes);
  expose_memory(window, base, bytes, window.rank());
}

void memory_detached(const Window& window, Address base) {
  untrack_window_memory(window, base);
  forget_attachment(window, base);
  withdraw_memory(window, base);
}

void before_fence(const Window& window, unsigned assertions) {
  report_window_memory_out_of_scope(window);
  look_for_stores(window, assertions);
  note_fence_entered(window);
  assert_at_fence(window, assertions);
}

void before_lock() {
  ExposedMemory::look_for_earlier_stores();
}

void before_post(const Window& window, unsigned assertions) {
  report_window_memory_out_of_scope(window);
  look_for_stores(window, assertions);
  assert_at_post(window, assertions);
  note_exposure_start(window);
}

void target_synchronized(const Window& window) {
  judge_and_watch_for_stores(window);
}

void accesses_completed(const Window& window, int rank) {
  release_origin_buffers(window, rank);
  if (window.flavor == Flavor::kShared && is_instrumented && window.targets[rank].last_fetch.has_happened())
    note_outside_input();
  stop_watching_for_stores(window);
}

VectorClock access_arrived(const Window& window, const IncomingAccess& access) {
  report_window_memory_out_of_scope(window);
  check_against_assertions(window, access.fragment);
  if (window.flavor == Flavor::kDynamic) check_attached_before(window, access);
  if (access.fragment.op != Builtin::kNoOp) note_remote_write(window, access);
  if (access.fragment.info.epoch == EpochKind::kFence) note_fenced_access(window, access.fragment.info);
  return ExposedMemory::of(window).add(access);
}

void signal_arrived(const Window& window, const WindowSignal& signal, const VectorClock& clock) {
  using enum WindowSignal::Meaning;
  check_against_assertions(window, signal, clock);
  if (signal.meaning == kLockShared || signal.meaning == kLockExclusive || signal.meaning == kUnlock)
    check_lock_signal(window, signal, clock);
  if (signal.meaning == kFlush || signal.meaning == kFlushNotice || signal.meaning == kUnlock)
    ExposedMemory::of(window).note_flush(signal.sender_rank, signal.clock_epoch);
}

// Programs call MPI_Win_sync around their loads and stores of flags, so the call both releases and acquires.
void after_win_sync(const Window& window) {
  note_polling_call();
  ExposedMemory& exposed = ExposedMemory::of(window);
  exposed.publish(share_clock());
  learn(exposed.published());
  if (!is_instrumented) exposed.note_any_polled();
  stop_watching_for_stores(window);
}

}  // namespace strictmpi::checks
