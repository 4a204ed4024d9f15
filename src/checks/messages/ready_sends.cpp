#include "checks/messages/ready_sends.h"

#include <absl/strings/match.h>

#include "checks/happens_before/forwarders.h"
#include "checks/memory/imports.h"
#include "runtime/clocks/logical_thread.h"
#include "runtime/errors/unchecked.h"
#include "runtime/state/job.h"
#include "runtime/windows/window.h"

namespace strictmpi::checks {
namespace {

// The names include those of the persistent, large-count, profiling and Fortran forms.
bool is_ready_send_function(std::string_view symbol) {
  absl::string_view name(symbol.data(), symbol.size());
  if (absl::StartsWithIgnoreCase(name, "pmpi_")) name.remove_prefix(1);
  return absl::StartsWithIgnoreCase(name, "mpi_rsend") || absl::StartsWithIgnoreCase(name, "mpi_irsend");
}

bool imports_ready_sends() {
  const Unlocked unlocked;
  return std::ranges::any_of(loaded_modules(), [](const LoadedName& module) {
    return !is_system_module(module.name) && has_import(module.name, is_ready_send_function);
  });
}

}  // namespace

void keep_clocks_if_ready_sends_are_imported() {
  if (imports_ready_sends()) LogicalThread::is_in_use = LogicalThread::times_postings = true;
}

// What a rank reads in shared memory is input from outside MPI, which cannot be intercepted.
void note_ready_send() {
  if (may_share_memory() || !LogicalThread::watches_inputs) LogicalThread::add_outside_input();
}

bool was_not_ready(const Match& match) {
  if (match.was_unexpected) return true;
  if (match.senders_clock.includes(match.posted)) return false;
  const bool may_be_ordered_unseen = !match.posted.has_happened() || !LogicalThread::watches_inputs ||
                                     may_share_memory() ||
                                     has_outside_input_since(match.receivers_clock, match.senders_clock);
  if (may_be_ordered_unseen) note_unchecked(Unchecked::kReadySends);
  return !may_be_ordered_unseen;
}

}  // namespace strictmpi::checks
