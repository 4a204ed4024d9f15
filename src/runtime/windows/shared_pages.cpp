#include "runtime/windows/shared_pages.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <sched.h>
#include <unistd.h>

#include "runtime/base/valgrind.h"
#include "runtime/errors/checked_arithmetic.h"
#include "runtime/state/job.h"

namespace strictmpi {
namespace {

// The job's memory is a file that only grows, so it could exceed any limit on the size of files.
bool has_limit_on_files() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

bool map_over(Address start, Count bytes, int flags, int file, Count offset) {
  return mmap(pointer_to(start), bytes, PROT_READ | PROT_WRITE, flags | MAP_FIXED, file, offset) != MAP_FAILED;
}

Count in_whole_pages(Count bytes) {
  return round_up(bytes, sysconf(_SC_PAGESIZE));
}

}  // namespace

Count SharedPages::distance_of_mirror(Count bytes) {
  return bytes <= kLargestMirroredBytes ? in_whole_pages(bytes) : 0;
}

bool SharedPages::are_worth_having(Count bytes) {
  constexpr int kMostLiveIfSmall = 256;
  constexpr Count kSmallBytes = 32 << 10;
  return bytes >= kSmallBytes || (bytes > 0 && live < kMostLiveIfSmall);
}

SharedPages::SharedPages(Address start, Count bytes, Count offset) : start_(start), bytes_(bytes), offset_(offset) {
  if (const Count distance = distance_of_mirror(bytes)) mirror_ = job_memory().map(offset + distance, bytes);
  ++live;
}

std::unique_ptr<SharedPages> SharedPages::map_at(Address start, Count bytes) {
  if (has_limit_on_files() || is_under_valgrind()) return nullptr;
  try {
    const Count offset = job_memory().allot(distance_of_mirror(bytes) + bytes);
    std::unique_ptr<SharedPages> pages(new SharedPages(start, bytes, offset));
    return map_over(start, bytes, MAP_SHARED, job_memory().descriptor(), offset) ? std::move(pages) : nullptr;
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

SharedPages::~SharedPages() {
  map_over(start_, bytes_, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  job_memory().discard(offset_, distance_of_mirror(bytes_) + bytes_);
  --live;
}

std::optional<std::uint64_t> direct_write_count() {
  // The caller's earlier reads of the pages must not be answered after the counts are.
  std::atomic_thread_fence(std::memory_order_acquire);
  const std::uint64_t ended = own_slot().outside_writes_ended;
  return own_slot().outside_writes_begun == ended ? std::optional(ended) : std::nullopt;
}

void between_direct_writes(absl::FunctionRef<void()> read) {
  constexpr int kAttempts = 1000;
  for (int attempt = 0; attempt < kAttempts;) {
    const std::uint64_t ended = own_slot().outside_writes_ended;
    const std::optional<std::uint64_t> before = direct_write_count();
    read();
    if (before && before == direct_write_count()) return;
    // The writer may be waiting for this core.
    if (!before) sched_yield();
    // One write always ends, however long its rank is kept from running.
    if (own_slot().outside_writes_ended != ended || own_slot().commands.must_end) ++attempt;
  }
}

}  // namespace strictmpi
