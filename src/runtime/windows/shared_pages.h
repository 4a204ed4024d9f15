// Lets other ranks map the memory of MPI_Win_allocate, so that they can put and get by plain copies. The memory stays a
// heap block, so that it is checked as one, but its pages are replaced by pages of the job's shared memory.
#pragma once

#include <optional>

#include "runtime/transport/job_memory.h"

namespace strictmpi {

class SharedPages {
 public:
  // Maps shared pages over a range of whole pages, whose contents are lost. Returns null if that is not possible.
  static std::unique_ptr<SharedPages> map_at(Address start, Count bytes);

  SharedPages(const SharedPages&) = delete;
  // Maps private, zeroed pages over the range again.
  ~SharedPages();

  // Returns the offset of the pages in the job's memory.
  Count offset() const { return offset_; }

 private:
  SharedPages(Address start, Count bytes, Count offset) : start_(start), bytes_(bytes), offset_(offset) {}

  Address start_;
  Count bytes_;
  Count offset_;
};

// Copies data into the SharedPages of `peer`, and counts the write in that rank's slot.
void write_to_pages_of(Peer peer, std::byte* to, const std::byte* from, Count bytes);

// Returns how many writes other ranks have made to this rank's SharedPages, or nullopt while a write is in progress.
std::optional<std::uint64_t> direct_write_count();

}  // namespace strictmpi
