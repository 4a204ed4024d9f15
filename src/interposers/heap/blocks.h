// The table of tracked heap blocks, by address. Records lie outside the blocks, and any thread can use the table
// without a lock.
#pragma once

#include <atomic>
#include <limits>

#include "interposers/heap/origins.h"

namespace strictmpi::heap {

struct Record {
  // MPI has seen a watched block. A freed block is in quarantine. A kept block is never returned to the C library.
  enum Flag : std::uint8_t { kWatched = 1, kFreed = 2, kKept = 4, kHasUntouchedPages = 8 };

  bool has(Flag flag) const { return (flags.load(std::memory_order_relaxed) & flag) != 0; }
  void set(Flag flag) { flags.store(flags.load(std::memory_order_relaxed) | flag, std::memory_order_relaxed); }

  // The start is zero while the record is unused.
  std::atomic<Address> start;
  // The size is split, so that a record has 16 bytes.
  std::uint32_t bytes_low;
  std::uint8_t bytes_high;
  std::atomic<std::uint8_t> flags;
  OriginId allocation;

  Count bytes() const { return Count{bytes_high} << 32 | bytes_low; }
};

void add_record(Address start, Count bytes, OriginId allocation);
inline void remove_record(Record& record) {
  record.start.store(0, std::memory_order_release);
}
// Returns null if no tracked block starts at the address. A bound on the block's size shortens the search.
Record* record_at(Address start, Count most_bytes = std::numeric_limits<Count>::max());
// Returns the block that contains the address, or ends there.
std::optional<Block> find_block(Address address);

}  // namespace strictmpi::heap
