#include "checks/windows/epochs.h"

#include "checks/common/pedantic.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/windows/synchronization.h"

namespace strictmpi::checks {
namespace {

using Sites = std::initializer_list<Site>;

Site first_open(Sites epochs) {
  for (const Site& epoch : epochs) {
    if (Epochs::is_open(epoch)) return epoch;
  }
  return {};
}

Site any_lock(const Window& window) {
  for (int rank = 0; window.epochs.locks > 0 && rank < window.size(); ++rank) {
    if (Epochs::is_open(window.targets[rank].locked_at)) return window.targets[rank].locked_at;
  }
  return window.epochs.lock_all;
}

// A fence opens an epoch only if an access follows it.
Site used_fence(const Window& window) {
  return Epochs::is_open(window.epochs.fence_access) ? window.epochs.fence : Site();
}

bool has_lock_on(const Window& window, int rank) {
  return Epochs::is_open(window.epochs.lock_all) || Epochs::is_open(window.targets[rank].locked_at);
}

void none_open(const Window& window, Sites conflicting) {
  const Site open = first_open(conflicting);
  if (!Epochs::is_open(open)) return;
  refuse(problem::WindowEpochOpen{
      .function = current_function(), .opener = open.function->name, .window = window.label(), .opened = open});
}

STRICTMPI_RARE void is_in_some_access_epoch(const Window& window) {
  const Epochs& epochs = window.epochs;
  if (epochs.is_passive() || epochs.locks_of_proc_null > 0 || Epochs::is_open(first_open({epochs.fence, epochs.start})))
    return;
  report(problem::WindowNullWithoutEpoch{current_function(), window.label()});
}

STRICTMPI_RARE void report_lock_of_programs_memory(const Window& window, int rank) {
  report(problem::WindowLockedMemory{rank, window.label(), window.made()});
}

}  // namespace

void can_access(const Window& window, int rank) {
  if (rank == kProcNull) return is_in_some_access_epoch(window);
  if (has_lock_on(window, rank) || window.targets[rank].is_in_access_group) return;
  if (Epochs::is_open(window.epochs.fence)) return;
  const Site& closing = window.epochs.closing_fence;
  refuse(problem::WindowNoEpoch{.function = current_function(),
                                .rank = rank,
                                .window = window.label(),
                                .reason = Epochs::is_open(closing) ? phrase::after_no_succeed() : "",
                                .asserted = closing});
}

void can_access_with_request(const Window& window, int rank) {
  can_access(window, rank);
  if (rank == kProcNull || has_lock_on(window, rank)) return;
  // Request-based operations also work in active-target epochs, in StrictMPI as on most MPIs, so the call is not
  // refused.
  report(problem::WindowNotLocked{.function = current_function(), .rank = rank, .window = window.label()});
}

void is_locked(const Window& window, int rank) {
  if (rank == kProcNull || has_lock_on(window, rank)) return;
  refuse(problem::WindowNotLocked{.function = current_function(), .rank = rank, .window = window.label()});
}

void is_any_locked(const Window& window) {
  if (window.epochs.is_passive()) return;
  can_close(window, {}, "MPI_Win_lock, MPI_Win_lock_all");
}

void can_sync(const Window& window) {
  if (!window.epochs.is_passive()) report(problem::WindowSyncUnlocked{window.label()});
}

void can_fence(const Window& window, unsigned assertions) {
  const Epochs& epochs = window.epochs;
  none_open(window, {any_lock(window), epochs.start, epochs.post});
  if ((assertions & kNoPrecede) != 0 && Epochs::is_open(epochs.fence_access)) {
    report(problem::WindowFalseAssertion{current_function(), "MPI_MODE_NOPRECEDE", phrase::completes_accesses(),
                                         epochs.fence_access});
  }
}

void can_post(const Window& window) {
  none_open(window, {window.epochs.post, used_fence(window)});
}

void can_start(const Window& window) {
  none_open(window, {window.epochs.start, any_lock(window), used_fence(window)});
}

void can_lock(const Window& window, int rank) {
  if (rank == kProcNull) return;
  const Epochs& epochs = window.epochs;
  none_open(window, {window.targets[rank].locked_at, epochs.lock_all, epochs.start, used_fence(window)});
  if (window.targets[rank].exposure.traits.is_from_program) report_lock_of_programs_memory(window, rank);
}

void can_lock_all(const Window& window) {
  can_start(window);
  for (int rank = 0; is_pedantic && rank < window.size(); ++rank) {
    if (window.targets[rank].exposure.traits.is_from_program) return report_lock_of_programs_memory(window, rank);
  }
}

void can_unlock(const Window& window, int rank) {
  if (rank == kProcNull || Epochs::is_open(window.targets[rank].locked_at)) return;
  refuse(problem::WindowNotLocked{.function = current_function(), .rank = rank, .window = window.label()});
}

void can_close(const Window& window, const Site& epoch, const char* opener) {
  if (Epochs::is_open(epoch)) return;
  refuse(problem::WindowEpochNotOpen{.function = current_function(), .window = window.label(), .opener = opener});
}

void can_free(const Window& window) {
  const Site open = first_open({any_lock(window), window.epochs.start, window.epochs.post, used_fence(window)});
  if (!Epochs::is_open(open)) return;
  refuse(problem::WindowFreeInEpoch{
      .window = window.label(), .opener = open.function->name, .opened = open, .accessed = window.epochs.fence_access});
}

}  // namespace strictmpi::checks
