// Tracks happens-before within a rank, by giving each OpenMP thread, section and task a logical thread with its own
// vector clock. All functions but the last two are called without the library's lock.
#pragma once

#include <atomic>
#include <optional>

#include "checks/happens_before/hook_interface.h"
#include "runtime/base/types.h"

namespace strictmpi::checks {

// Whether a lock or an atomic operation can lie in a shared window, and so be input from another rank.
inline std::atomic<bool> may_lock_between_ranks = false;

hooks::Fork* fork_logical_thread();
void begin_forked_work(hooks::Fork& fork);
void end_forked_work();
void drop_fork(hooks::Fork* fork);
void follow_thread_event(hooks::ThreadEvent event);
// Has the effect of ThreadEvent::kUnseen, but takes no lock, and so is safe inside an allocator.
void note_unseen_thread_order();

bool has_forked_threads();
// Returns the number of the team that the calling thread runs its share of, unless it is in a task, a section or a
// nested team.
std::optional<Count> outermost_team();

}  // namespace strictmpi::checks
