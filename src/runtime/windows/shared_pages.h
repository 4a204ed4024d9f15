// Lets other ranks map the memory of MPI_Win_allocate, so that they can put and get by plain copies. The memory stays a
// heap block, so that it is checked as one, but its pages are replaced by pages of the job's shared memory.
//
// The pages can be followed by a mirror, in which origins repeat their small puts. The owner keeps the mirror up to
// date otherwise, so the two differ only where the owner's program has stored.
#pragma once

#include <absl/functional/function_ref.h>

#include <optional>

#include "runtime/transport/job_memory.h"

namespace strictmpi {

class SharedPages {
 public:
  static constexpr Count kLargestMirroredBytes = 1 << 20;

  // Returns the distance from the memory of a window of this size to its mirror, or zero if it has none.
  static Count distance_of_mirror(Count bytes);
  // Returns false while so many small windows have pages that they could use up the process's mappings.
  static bool are_worth_having(Count bytes);
  // Maps shared pages over `bytes` at the start of whole pages, whose contents are lost. Returns null if that is not
  // possible.
  static std::unique_ptr<SharedPages> map_at(Address start, Count bytes);

  SharedPages(const SharedPages&) = delete;
  // Maps private, zeroed pages over the range again.
  ~SharedPages();

  // Returns the offset of the pages in the job's memory.
  Count offset() const { return offset_; }
  // Returns null if there is no mirror.
  std::byte* mirror() const { return mirror_.get(); }

 private:
  SharedPages(Address start, Count bytes, Count offset);

  static inline int live = 0;

  Address start_;
  Count bytes_;
  Count offset_;
  Mapping mirror_;
};

// Counts a write into the windows of the slot's rank for as long as it lasts.
class DirectWrite {
 public:
  explicit DirectWrite(RankSlot& target) : target_(target) {
    ++target_.outside_writes_begun;
    // With weak ordering, the data could otherwise be seen before the count.
    std::atomic_thread_fence(std::memory_order_release);
  }
  DirectWrite(const DirectWrite&) = delete;
  ~DirectWrite() { ++target_.outside_writes_ended; }

 private:
  RankSlot& target_;
};

// Returns how many writes other ranks have made to this rank's windows, or nullopt while a write is in progress.
std::optional<std::uint64_t> direct_write_count();
// Repeats `read` until no such write has overlapped it, or until very many have.
void between_direct_writes(absl::FunctionRef<void()> read);

}  // namespace strictmpi
