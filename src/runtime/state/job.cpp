#include "runtime/state/job.h"

#include "runtime/base/standard_streams.h"
#include "runtime/config/exit_status.h"
#include "runtime/launchers/membership.h"

namespace strictmpi {
namespace {

JobMemory open_job_memory() {
  const StandardStreamsReserved reserved;
  try {
    if (!membership()) return JobMemory::create(1);
    const CheckedDescriptor& inherited = membership()->memory;
    return inherited.is_intact() ? JobMemory(Descriptor(inherited.number)) : JobMemory::of(membership()->memory_holder);
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "strictmpi: %s\n", error.what());
    _exit(kCannotRunStatus);
  }
}

}  // namespace

[[gnu::noinline]] const JobMemory& job_memory() {
  static const auto* const memory = new JobMemory(open_job_memory());
  return *memory;
}

RankSlot& own_slot() {
  static RankSlot& slot = job_memory().slot(job_rank());
  return slot;
}

}  // namespace strictmpi
