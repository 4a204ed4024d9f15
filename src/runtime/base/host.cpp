#include "runtime/base/host.h"

#include <sched.h>
#include <sys/utsname.h>

namespace strictmpi {
namespace {

utsname this_machine() {
  utsname machine{};
  uname(&machine);
  return machine;
}

}  // namespace

std::string host_name() {
  return this_machine().nodename;
}

std::string host_architecture() {
  return this_machine().machine;
}

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

int ranks_per_core(int ranks) {
  return (ranks - 1) / usable_cores() + 1;
}

}  // namespace strictmpi
