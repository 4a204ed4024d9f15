#pragma once

#include <optional>

#include "runtime/transport/job_memory.h"

// The memory of MPI_Win_allocate is a heap block, so that it is checked as one. But its pages can be the job's, which
// other ranks then map to put and get by plain copies.
namespace strictmpi {

class SharedPages {
 public:
  // It takes over whole pages, whose contents are lost. Null if it cannot.
  static std::unique_ptr<SharedPages> put_under(Address start, Count bytes);

  SharedPages(const SharedPages&) = delete;
  ~SharedPages();

  // In the job's memory.
  Count offset() const { return offset_; }

 private:
  SharedPages(Address start, Count bytes, Count offset) : start_(start), bytes_(bytes), offset_(offset) {}

  Address start_;
  Count bytes_;
  Count offset_;
};

// Copies into such pages of another rank's.
void write_to_pages_of(Peer peer, std::byte* to, const std::byte* from, Count bytes);

// It differs once another rank has written to this one's so. None while one is at it.
std::optional<std::uint64_t> writes_from_outside();

}  // namespace strictmpi
