// Wrappers for the libgomp calls that gcc generates for OpenMP's directives. The wrappers report forks, joins and
// synchronization, from which the library derives happens-before between threads. A team that is started in another
// way, or by clang's runtime, stays on the root logical thread.

#include <algorithm>

#include "interposers/hooks/wrap.h"

extern "C" int omp_get_num_threads();
extern "C" int omp_in_final();

namespace strictmpi::hooks {
namespace {

using Body = void (*)(void* data);
using Copier = void (*)(void* to, void* from);

struct Team {
  static void run(void* argument) {
    const auto& team = *static_cast<Team*>(argument);
    strictmpi_hook_begin_work(team.fork);
    team.body(team.data);
    strictmpi_hook_end_work();
  }

  Body body;
  void* data;
  Fork* fork;
};

void run_team(Body body, void* data, auto start) {
  Team team{body, data, strictmpi_hook_fork()};
  if (team.fork == nullptr) return start(body, data);
  start(Team::run, &team);
  strictmpi_hook_thread_event(ThreadEvent::kBarrier);
  strictmpi_hook_drop_fork(team.fork);
}

// A header that is placed in front of the task's own data.
struct Task {
  static void copy(void* to, void* from) {
    Task& task = *static_cast<Task*>(to) = *static_cast<Task*>(from);
    if (task.copier != nullptr) return task.copier(task.own_data(), task.original);
    std::copy_n(static_cast<char*>(task.original), task.bytes, task.own_data());
  }

  static void run(void* argument) {
    auto& task = *static_cast<Task*>(argument);
    strictmpi_hook_begin_work(task.fork);
    task.body(task.own_data());
    strictmpi_hook_end_work();
    strictmpi_hook_drop_fork(task.fork);
  }

  char* own_data() { return reinterpret_cast<char*>(this) + offset; }

  Body body;
  Copier copier;
  void* original;
  long bytes;
  long offset;
  Fork* fork;
};

unsigned begin_section(unsigned number) {
  const bool is_concurrent = number != 0 && omp_get_num_threads() > 1;
  strictmpi_hook_thread_event(is_concurrent ? ThreadEvent::kSectionBegins : ThreadEvent::kSectionsEnd);
  return number;
}

}  // namespace

WRAP(GOMP_parallel, void, Body body, void* data, unsigned threads, unsigned flags) {
  run_team(body, data, [&](Body run, void* argument) { REAL(GOMP_parallel)(run, argument, threads, flags); });
}

WRAP(GOMP_parallel_sections, void, Body body, void* data, unsigned threads, unsigned count, unsigned flags) {
  run_team(body, data, [&](Body run, void* argument) {
    REAL(GOMP_parallel_sections)(run, argument, threads, count, flags);
  });
}

WRAP(GOMP_sections_start, unsigned, unsigned count) {
  return begin_section(REAL(GOMP_sections_start)(count));
}

WRAP(GOMP_sections_next, unsigned, void) {
  return begin_section(REAL(GOMP_sections_next)());
}

WRAP(GOMP_task, void, Body body, void* data, Copier copier, long bytes, long alignment, bool is_deferred,
     unsigned flags, void** dependences, int priority, void* event) {
  constexpr unsigned kHasDependences = 1 << 3;
  constexpr unsigned kIsDetached = 1 << 13;
  const bool has_unseen_synchronization = (flags & (kHasDependences | kIsDetached)) != 0;
  if (has_unseen_synchronization) strictmpi_hook_thread_event(ThreadEvent::kUnseen);
  const bool is_concurrent =
      is_deferred && !has_unseen_synchronization && omp_get_num_threads() > 1 && omp_in_final() == 0;
  Fork* fork = is_concurrent ? strictmpi_hook_fork() : nullptr;
  if (fork == nullptr) {
    return REAL(GOMP_task)(body, data, copier, bytes, alignment, is_deferred, flags, dependences, priority, event);
  }
  alignment = std::max<long>(alignment, alignof(Task));
  const long offset = (long{sizeof(Task)} + alignment - 1) / alignment * alignment;
  Task task{body, copier, data, bytes, offset, fork};
  REAL(GOMP_task)(Task::run, &task, Task::copy, offset + bytes, alignment, true, flags, dependences, priority, event);
}

// The tasks of a taskloop run on the logical threads of whichever threads take them.
#define WRAP_TASK_LOOP(name)                                                                                     \
  WRAP(name, void, Body body, void* data, Copier copier, long bytes, long alignment, unsigned flags, long tasks, \
       int priority, long start, long end, long step) {                                                          \
    strictmpi_hook_thread_event(ThreadEvent::kUnseen);                                                           \
    REAL(name)(body, data, copier, bytes, alignment, flags, tasks, priority, start, end, step);                  \
  }

WRAP_TASK_LOOP(GOMP_taskloop)
WRAP_TASK_LOOP(GOMP_taskloop_ull)

WRAP_EVENT(GOMP_barrier, kTeamBarrier)
WRAP_EVENT(GOMP_barrier_cancel, kBarrier)
WRAP_EVENT(GOMP_loop_end, kTeamBarrier)
WRAP_EVENT(GOMP_loop_end_cancel, kBarrier)
WRAP_EVENT(GOMP_sections_end, kTeamBarrier)
WRAP_EVENT(GOMP_sections_end_cancel, kBarrier)
WRAP_EVENT(GOMP_single_copy_start, kBarrier)
WRAP_EVENT(GOMP_single_copy_end, kBarrier)
WRAP_EVENT(GOMP_taskwait, kBarrier)
WRAP_EVENT(GOMP_taskgroup_end, kBarrier)
WRAP_EVENT(GOMP_workshare_task_reduction_unregister, kBarrier)

WRAP_EVENT(GOMP_critical_start, kLockOrAtomic)
WRAP_EVENT(GOMP_critical_end, kLockOrAtomic)
WRAP_EVENT(GOMP_critical_name_start, kLockOrAtomic)
WRAP_EVENT(GOMP_critical_name_end, kLockOrAtomic)
WRAP_EVENT(GOMP_atomic_start, kLockOrAtomic)
WRAP_EVENT(GOMP_atomic_end, kLockOrAtomic)
WRAP_EVENT(GOMP_ordered_start, kLockOrAtomic)
WRAP_EVENT(GOMP_ordered_end, kLockOrAtomic)
WRAP_EVENT(omp_set_lock, kLockOrAtomic)
WRAP_EVENT(omp_set_nest_lock, kLockOrAtomic)
WRAP_EVENT(omp_test_lock, kLockOrAtomic)
WRAP_EVENT(omp_test_nest_lock, kLockOrAtomic)
WRAP_EVENT(omp_unset_lock, kLockOrAtomic)
WRAP_EVENT(omp_unset_nest_lock, kLockOrAtomic)
WRAP_EVENT(omp_set_lock_, kLockOrAtomic)
WRAP_EVENT(omp_set_nest_lock_, kLockOrAtomic)
WRAP_EVENT(omp_test_lock_, kLockOrAtomic)
WRAP_EVENT(omp_test_nest_lock_, kLockOrAtomic)
WRAP_EVENT(omp_unset_lock_, kLockOrAtomic)
WRAP_EVENT(omp_unset_nest_lock_, kLockOrAtomic)

WRAP_EVENT(GOMP_loop_dynamic_next, kDynamicSchedule)
WRAP_EVENT(GOMP_loop_guided_next, kDynamicSchedule)
WRAP_EVENT(GOMP_loop_runtime_next, kDynamicSchedule)
WRAP_EVENT(GOMP_loop_nonmonotonic_dynamic_next, kDynamicSchedule)
WRAP_EVENT(GOMP_loop_nonmonotonic_guided_next, kDynamicSchedule)
WRAP_EVENT(GOMP_loop_nonmonotonic_runtime_next, kDynamicSchedule)
WRAP_EVENT(GOMP_loop_maybe_nonmonotonic_runtime_next, kDynamicSchedule)
WRAP_EVENT(GOMP_loop_ull_dynamic_next, kDynamicSchedule)
WRAP_EVENT(GOMP_loop_ull_guided_next, kDynamicSchedule)
WRAP_EVENT(GOMP_loop_ull_runtime_next, kDynamicSchedule)
WRAP_EVENT(GOMP_loop_ull_nonmonotonic_dynamic_next, kDynamicSchedule)
WRAP_EVENT(GOMP_loop_ull_nonmonotonic_guided_next, kDynamicSchedule)
WRAP_EVENT(GOMP_loop_ull_nonmonotonic_runtime_next, kDynamicSchedule)
WRAP_EVENT(GOMP_loop_ull_maybe_nonmonotonic_runtime_next, kDynamicSchedule)

WRAP_EVENT(GOMP_parallel_reductions, kUnseen)
WRAP_EVENT(GOMP_doacross_post, kUnseen)
WRAP_EVENT(GOMP_doacross_ull_post, kUnseen)

}  // namespace strictmpi::hooks
