// Tracks happens-before within a rank, by giving each OpenMP thread, section and task a logical thread with its own
// vector clock. All functions but the last two are called without the library's lock.
#pragma once

#include <atomic>

#include "checks/happens_before/hook_interface.h"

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
// Whether the calling thread runs its share of a team, and not a task, a section or a nested team.
bool is_in_outermost_team();

// A hook that runs once, when the outermost team has ended. `is_order_fixed` says that the clocks show all order
// between its threads, and that it is the same in every run.
inline void (*after_outermost_team)(bool is_order_fixed) = nullptr;

}  // namespace strictmpi::checks
