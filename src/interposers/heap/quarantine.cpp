#include "interposers/heap/quarantine.h"

#include <array>
#include <mutex>

#include "interposers/heap/next.h"

namespace strictmpi::heap {
namespace {

constexpr std::size_t kMostBlocks = 512;
// The latest block stays even if it is larger.
constexpr Count kMostBytes = 1 << 20;

std::atomic<Count> reused_blocks = 0;

void free_now(Record& record) {
  if (record.has(Record::kKept)) return;
  if (record.has(Record::kWatched) || reused_blocks.load(std::memory_order_relaxed) == 0) ++reused_blocks;
  void* block = pointer_to(record.start);
  remove_record(record);
  next().free(block);
}

class alignas(64) Shard {
 public:
  bool try_lock() { return !is_busy_.exchange(true, std::memory_order_acquire); }
  void unlock() { is_busy_.store(false, std::memory_order_release); }

  void add(Record& record, OriginId release) {
    bytes_ += record.bytes();
    while (added_ > evicted_ && (added_ - evicted_ == kMostBlocks || bytes_ > kMostBytes)) {
      Record& oldest = *entries_[evicted_++ % kMostBlocks].record;
      bytes_ -= oldest.bytes();
      free_now(oldest);
    }
    entries_[added_++ % kMostBlocks] = {&record, release};
  }

  OriginId release_of(Address start) const {
    for (std::size_t index = evicted_; index < added_; ++index) {
      const Entry& entry = entries_[index % kMostBlocks];
      if (entry.record->start == start) return entry.release;
    }
    return 0;
  }

 private:
  struct Entry {
    Record* record;
    OriginId release;
  };

  std::atomic<bool> is_busy_ = false;
  std::size_t added_ = 0;
  std::size_t evicted_ = 0;
  Count bytes_ = 0;
  std::array<Entry, kMostBlocks> entries_{};
};

// Shards are assigned to threads round-robin, so that threads seldom contend.
constinit std::array<Shard, 16> shards;
std::atomic<std::size_t> shards_picked = 0;

}  // namespace

void put_in_quarantine(Record& record, OriginId release, ThreadState& thread) {
  record.set(Record::kFreed);
  if (thread.quarantine_shard == nullptr) thread.quarantine_shard = &shards[shards_picked++ % shards.size()];
  Shard& shard = *static_cast<Shard*>(thread.quarantine_shard);
  const std::unique_lock lock(shard, std::try_to_lock);
  if (!lock || record.bytes() > kLargestQuarantinedBlock) return free_now(record);
  shard.add(record, release);
}

Count take_reused_blocks() {
  return reused_blocks.exchange(0);
}

OriginId release_in_quarantine(Address start) {
  for (Shard& shard : shards) {
    const std::unique_lock lock(shard, std::try_to_lock);
    if (const OriginId release = lock ? shard.release_of(start) : 0) return release;
  }
  return 0;
}

}  // namespace strictmpi::heap
