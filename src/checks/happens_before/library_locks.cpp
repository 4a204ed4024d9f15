#include "checks/happens_before/library_locks.h"

#include "checks/happens_before/forwarders.h"
#include "checks/happens_before/openmp_threads.h"
#include "checks/memory/shadow.h"
#include "runtime/base/no_destructor.h"
#include "runtime/calls/call.h"

namespace strictmpi::checks {
namespace {

// The functions in which a thread can wait for another. Each takes at most four arguments, all in integer registers.
// clang-format off
constexpr const char* kWaitingFunctions[] = {
    "pthread_mutex_lock", "pthread_mutex_trylock", "pthread_mutex_timedlock", "pthread_mutex_clocklock",
    "pthread_cond_wait", "pthread_cond_timedwait", "pthread_cond_clockwait", "pthread_barrier_wait",
    "pthread_rwlock_rdlock", "pthread_rwlock_wrlock", "pthread_rwlock_tryrdlock", "pthread_rwlock_trywrlock",
    "pthread_spin_lock", "pthread_spin_trylock", "pthread_join",
    "GOMP_barrier", "GOMP_barrier_cancel", "GOMP_loop_end", "GOMP_loop_end_cancel", "GOMP_sections_end",
    "GOMP_sections_end_cancel", "GOMP_single_copy_start", "GOMP_critical_start", "GOMP_critical_name_start",
    "GOMP_atomic_start", "GOMP_ordered_start", "GOMP_taskwait", "GOMP_taskgroup_end",
    "omp_set_lock", "omp_test_lock", "omp_set_nest_lock", "omp_test_nest_lock",
    "omp_set_lock_", "omp_test_lock_", "omp_set_nest_lock_", "omp_test_nest_lock_"};
// clang-format on

template <std::size_t kIndex>
Word forward_waiting(Word first, Word second, Word third, Word fourth) {
  note_unseen_thread_order();
  return original<&forward_waiting<kIndex>>()(first, second, third, fourth);
}

class WaitingForwarders : public Forwarders {
 public:
  WaitingForwarders() { add_all(std::make_index_sequence<std::size(kWaitingFunctions)>()); }

 private:
  template <std::size_t... kIndices>
  void add_all(std::index_sequence<kIndices...> /*all*/) {
    (add<&forward_waiting<kIndices>>(kWaitingFunctions[kIndices], kWaitingFunctions[kIndices]), ...);
  }
};

}  // namespace

void watch_for_library_locks() {
  if (!is_instrumented) return;
  const Unlocked unlocked;
  singleton<WaitingForwarders>().cover_new_modules("strictmpi_hook_install");
}

}  // namespace strictmpi::checks
