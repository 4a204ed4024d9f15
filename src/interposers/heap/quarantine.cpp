#include "interposers/heap/quarantine.h"

#include <pthread.h>

#include <array>
#include <utility>

#include "interposers/heap/next.h"
#include "runtime/base/sparse_array.h"

namespace strictmpi::heap {
namespace {

constexpr std::size_t kMostBlocks = 512;
// The latest block stays even if it is larger.
constexpr Count kMostBytes = 1 << 20;
constexpr std::size_t kMostThreads = 1024;
constexpr Count kMostBytesOfEndedThreads = 64 << 20;

std::atomic<Count> reused_blocks = 0;
std::atomic<Count> bytes_of_ended_threads = 0;

void free_now(Record& record) {
  if (record.has(Record::kKept)) return;
  if (record.has(Record::kWatched) || reused_blocks.load(std::memory_order_relaxed) == 0) ++reused_blocks;
  void* block = pointer_to(record.start);
  remove_record(record);
  next().free(block);
}

// Only its owner changes a shard, so that no thread finds it locked. A new shard is all zero bytes.
class Shard {
 public:
  void vacate() {
    bytes_of_ended_threads += bytes_;
    is_vacant_.store(true, std::memory_order_release);
  }

  bool try_to_take_over() {
    if (!is_vacant_.exchange(false, std::memory_order_acquire)) return false;
    bytes_of_ended_threads -= bytes_;
    return true;
  }

  void add(Record& record, OriginId release) {
    // Another allocator's free can call back into this one.
    if (std::exchange(is_adding_, true)) return free_now(record);
    bytes_ += record.bytes();
    while (added_ > evicted_ && (added_ - evicted_ == kMostBlocks || bytes_ > kMostBytes)) evict_oldest();
    Entry& entry = entries_[added_++ % kMostBlocks];
    entry.release.store(release, std::memory_order_release);
    entry.record.store(&record, std::memory_order_release);
    is_adding_ = false;
  }

  void evict_all() {
    while (added_ > evicted_) evict_oldest();
  }

  // Any thread can call this.
  OriginId release_of(const Record* record) const {
    for (const Entry& entry : entries_) {
      if (entry.record.load(std::memory_order_acquire) != record) continue;
      const OriginId release = entry.release.load(std::memory_order_acquire);
      // The owner may have reused the entry meanwhile.
      return entry.record.load(std::memory_order_relaxed) == record ? release : 0;
    }
    return 0;
  }

 private:
  struct Entry {
    std::atomic<Record*> record = nullptr;
    std::atomic<OriginId> release = 0;
  };

  void evict_oldest() {
    Entry& entry = entries_[evicted_++ % kMostBlocks];
    Record& oldest = *entry.record.load(std::memory_order_relaxed);
    entry.record.store(nullptr, std::memory_order_relaxed);
    bytes_ -= oldest.bytes();
    free_now(oldest);
  }

  std::atomic<bool> is_vacant_ = false;
  bool is_adding_ = false;
  std::size_t added_ = 0;
  std::size_t evicted_ = 0;
  Count bytes_ = 0;
  std::array<Entry, kMostBlocks> entries_{};
};

// A shard is mapped when a thread first needs it.
constinit std::array<std::atomic<Shard*>, kMostThreads> shards;
std::atomic<std::size_t> shards_used = 0;
std::atomic<std::size_t> next_to_take_over = 0;
// The key's destructor runs when a thread that owns a shard ends.
pthread_key_t owner_key;

void give_up_shard(void* value) {
  ThreadState& thread = *static_cast<ThreadState*>(value);
  if (std::exchange(thread.is_ending, true)) {
    static_cast<Shard*>(std::exchange(thread.quarantine_shard, nullptr))->vacate();
  } else {
    // The destructors of other keys may yet free blocks. A key that is set again has its destructor run after them.
    pthread_setspecific(owner_key, value);
  }
}

Shard* new_shard() {
  const std::size_t index = shards_used++;
  return index < kMostThreads ? map_if_null(shards[index]) : nullptr;
}

// Goes round the vacant shards, and empties them until the others are within their limit.
Shard* take_over_vacant_shard() {
  for (std::size_t tried = 0; tried < kMostThreads; ++tried) {
    Shard* const shard = shards[next_to_take_over++ % kMostThreads];
    if (shard == nullptr || !shard->try_to_take_over()) continue;
    if (bytes_of_ended_threads <= kMostBytesOfEndedThreads) return shard;
    shard->evict_all();
    shard->vacate();
  }
  return nullptr;
}

// A thread asks only once, so that it takes no second shard for what it frees while it ends.
STRICTMPI_RARE void take_shard(ThreadState& thread) {
  if (std::exchange(thread.has_asked_for_shard, true)) return;
  // Which shard is vacant depends on timing, so one is taken over only at the limits.
  const bool is_at_limit = shards_used >= kMostThreads || bytes_of_ended_threads > kMostBytesOfEndedThreads;
  Shard* const vacant = is_at_limit ? take_over_vacant_shard() : nullptr;
  thread.quarantine_shard = vacant != nullptr ? vacant : new_shard();
  if (thread.quarantine_shard != nullptr) pthread_setspecific(owner_key, &thread);
}

}  // namespace

bool open_quarantine() {
  return pthread_key_create(&owner_key, give_up_shard) == 0;
}

void put_in_quarantine(Record& record, OriginId release, ThreadState& thread) {
  record.set(Record::kFreed);
  if (thread.quarantine_shard == nullptr) take_shard(thread);
  auto* const shard = static_cast<Shard*>(thread.quarantine_shard);
  if (shard == nullptr || record.bytes() > kLargestQuarantinedBlock) return free_now(record);
  shard->add(record, release);
}

Count take_reused_blocks() {
  return reused_blocks.exchange(0);
}

OriginId release_in_quarantine(Address start) {
  const Record* const record = record_at(start);
  if (record == nullptr) return 0;
  for (const Shard* shard : shards) {
    if (const OriginId release = shard != nullptr ? shard->release_of(record) : 0) return release;
  }
  return 0;
}

}  // namespace strictmpi::heap
