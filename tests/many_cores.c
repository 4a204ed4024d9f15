// Preloaded into mpiexec, this makes it count 1,024 cores, so that a job takes the algorithms for a core for each rank.
#include <sched.h>
#include <stdlib.h>
#include <string.h>

// The ranks are left to see the real cores, or they would spin.
__attribute__((constructor)) static void leave_children_alone(void) {
  unsetenv("LD_PRELOAD");
}

int sched_getaffinity(pid_t pid, size_t cpusetsize, cpu_set_t* cpuset) {
  (void)pid;
  memset(cpuset, 0xff, cpusetsize);
  return 0;
}
