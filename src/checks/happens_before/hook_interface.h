// The functions that the hooks, which -fsanitize=mpi links into a program, call in the MPI library. A program keeps its
// hooks when it runs with a later release of the library, so this binary interface must not change.
#pragma once

#include <cstddef>
#include <cstdint>
#include "checks/common/page_filter.h"

namespace strictmpi::hooks {

enum class Touch : int {
  kLoad,
  kStore,
  // Flag accesses are the volatile and atomic ones.
  kFlagLoad,
  kFlagStore,
};

enum class ThreadEvent : int {
  // Sent before and after a wait for tasks or a team, or a barrier that not all threads may reach.
  kBarrier,
  // Sent before and after a lock, an unlock or an atomic operation.
  kLockOrAtomic,
  kSectionBegins,
  kSectionsEnd,
  // Threads are about to synchronize in a way that no other event describes.
  kUnseen,
  // A thread takes the next iterations of a loop whose schedule is not static.
  kDynamicSchedule,
  // Sent before and after a barrier that all threads of the team pass.
  kTeamBarrier,
};

// The point at which a team's threads, or a task, are forked.
struct Fork;

}  // namespace strictmpi::hooks

#pragma GCC visibility push(default)
extern "C" {

// While this variable is zero, the hooks need not report any access.
extern int strictmpi_hook_is_watching;
extern std::uint32_t strictmpi_hook_filter[strictmpi::hooks::kFilterPages];

void strictmpi_hook_install();
void strictmpi_hook_touch(const volatile void* address, std::size_t bytes, strictmpi::hooks::Touch touch,
                          const void* return_address);

// While this variable is not zero, each function reports that it has begun.
extern int strictmpi_hook_wants_frames;
void strictmpi_hook_enter(const void* return_address);

// Returns null while happens-before between threads is not being tracked.
strictmpi::hooks::Fork* strictmpi_hook_fork();
void strictmpi_hook_begin_work(strictmpi::hooks::Fork* fork);
void strictmpi_hook_end_work();
void strictmpi_hook_drop_fork(strictmpi::hooks::Fork* fork);
void strictmpi_hook_thread_event(strictmpi::hooks::ThreadEvent event);

}  // extern "C"
#pragma GCC visibility pop
