#include "runtime/windows/shared_pages.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <cstring>

#include "runtime/base/valgrind.h"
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

}  // namespace

std::unique_ptr<SharedPages> SharedPages::map_at(Address start, Count bytes) {
  if (has_limit_on_files() || is_under_valgrind()) return nullptr;
  Count offset = 0;
  try {
    offset = job_memory().allot(bytes);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
  std::unique_ptr<SharedPages> pages(new SharedPages(start, bytes, offset));
  return map_over(start, bytes, MAP_SHARED, job_memory().descriptor(), offset) ? std::move(pages) : nullptr;
}

SharedPages::~SharedPages() {
  map_over(start_, bytes_, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  job_memory().discard(offset_, bytes_);
}

void write_to_pages_of(Peer peer, std::byte* to, const std::byte* from, Count bytes) {
  RankSlot& slot = job_memory().slot(static_cast<int>(peer.index));
  ++slot.outside_writes_begun;
  // With weak ordering, the data could otherwise be seen before the count.
  std::atomic_thread_fence(std::memory_order_release);
  std::memcpy(to, from, bytes);
  ++slot.outside_writes_ended;
}

std::optional<std::uint64_t> direct_write_count() {
  // The caller's earlier reads of the pages must not be answered after the counts are.
  std::atomic_thread_fence(std::memory_order_acquire);
  const std::uint64_t ended = own_slot().outside_writes_ended;
  return own_slot().outside_writes_begun == ended ? std::optional(ended) : std::nullopt;
}

}  // namespace strictmpi
