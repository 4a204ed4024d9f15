// Blocks are sorted into levels by size. A level has a record for each range of addresses as long as its smallest
// block. So no two blocks share a record, and the block that contains an address is at most 16 records back.

#include "interposers/heap/blocks.h"

#include <algorithm>
#include <bit>

#include "interposers/heap/next.h"
#include "runtime/base/sparse_array.h"

namespace strictmpi::heap {
namespace {

// Blocks start at least 32 bytes apart.
constexpr int kSmallestBits = 5;
constexpr int kBitsPerLevel = 4;
constexpr int kLevels = 8;
constexpr int kReach = 1 << kBitsPerLevel;
constexpr Count kUntrackedBytes = Count{1} << (kSmallestBits + kLevels * kBitsPerLevel);

std::array<SparseArray<Record>, kLevels> levels;
// A cache of recent lookups, since programs use the same buffers again and again.
std::array<std::atomic<const Record*>, 64> recent;

int level_of(Count bytes) {
  // Most blocks are small, and a branch is quicker for them than the arithmetic.
  if (likely(bytes < Count{1} << (kSmallestBits + kBitsPerLevel))) return 0;
  const int magnitude = std::bit_width(static_cast<std::uint64_t>(bytes)) - 1;
  return (magnitude - kSmallestBits) / kBitsPerLevel;
}

// A program's static variables lie just below its heap, where a search for their block would be long.
constinit std::atomic<Address> lowest_start = std::numeric_limits<Address>::max();

std::uint64_t index_of(Address address, int level) {
  return static_cast<std::uint64_t>(address) >> (kSmallestBits + level * kBitsPerLevel);
}

Record* record_in_level(Address start, int level) {
  Record* record = levels[level].find(index_of(start, level));
  return record != nullptr && record->start.load(std::memory_order_acquire) == start ? record : nullptr;
}

std::optional<Block> block_if_it_holds(const Record* record, Address address) {
  const Address start = record != nullptr ? record->start.load(std::memory_order_acquire) : 0;
  if (start == 0 || address < start) return std::nullopt;
  const Block block{start, record->bytes(), record->has(Record::kFreed), record->has(Record::kWatched),
                    record->has(Record::kHasUntouchedPages)};
  // Another thread may be reusing the record.
  std::atomic_thread_fence(std::memory_order_acquire);
  // Other allocators leave no gap, so one block's end is the next one's start.
  const Count reach = next().is_glibc ? block.bytes : block.bytes - 1;
  const bool holds = address - start <= reach && record->start.load(std::memory_order_relaxed) == start;
  return holds ? std::optional(block) : std::nullopt;
}

}  // namespace

void add_record(Address start, Count bytes, OriginId allocation) {
  if (bytes >= kUntrackedBytes) return;
  const int level = level_of(bytes);
  Record* record = levels[level].make(index_of(start, level));
  if (record == nullptr) return;
  Address lowest = lowest_start.load(std::memory_order_relaxed);
  while (start < lowest && !lowest_start.compare_exchange_weak(lowest, start)) {
  }
  // A reader that sees the new size must also see that the record's earlier block is gone.
  std::atomic_thread_fence(std::memory_order_release);
  record->bytes_low = static_cast<std::uint32_t>(bytes);
  record->bytes_high = static_cast<std::uint8_t>(bytes >> 32);
  record->flags.store(0, std::memory_order_relaxed);
  record->allocation = allocation;
  record->start.store(start, std::memory_order_release);
}

Record* record_at(Address start, Count most_bytes) {
  // The tables of smaller blocks are larger, so a look at them more often misses the cache or touches a new page.
  for (int level = std::min(level_of(most_bytes), kLevels - 1); level > 0; --level) {
    if (Record* record = record_in_level(start, level)) return record;
  }
  // Outside the loop, the usual look-up need not wait for the size to be loaded.
  return record_in_level(start, 0);
}

std::optional<Block> find_block(Address address) {
  if (address < lowest_start.load(std::memory_order_relaxed)) return std::nullopt;
  std::atomic<const Record*>& hint = recent[index_of(address, 1) % recent.size()];
  if (const auto block = block_if_it_holds(hint.load(std::memory_order_relaxed), address)) return block;

  for (int level = 0; level < kLevels; ++level) {
    const std::uint64_t index = index_of(address, level);
    if (levels[level].find(index) == nullptr && levels[level].find(index - kReach) == nullptr) continue;
    for (int back = 0; back <= kReach; ++back) {
      const Record* record = levels[level].find(index - back);
      if (const auto block = block_if_it_holds(record, address)) {
        hint.store(record, std::memory_order_relaxed);
        return block;
      }
    }
  }
  return std::nullopt;
}

}  // namespace strictmpi::heap
