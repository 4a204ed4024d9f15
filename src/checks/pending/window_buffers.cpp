#include "checks/pending/window_buffers.h"

#include "checks/common/per_window.h"
#include "checks/memory/heap.h"
#include "runtime/base/hash_tables.h"
#include "runtime/errors/unchecked.h"

namespace strictmpi::checks {
namespace {

// An epoch can last the whole run. Beyond this many accesses, the earlier ones are no longer tracked.
constexpr std::size_t kMaxAccesses = 1 << 17;
constexpr std::size_t kFirstPruning = 64;

struct TrackedRegion {
  TrackedRegion(Address base, Count bytes, PendingBuffer::Purpose purpose)
      : call(current_call()), pending({Buffer::of_bytes(pointer_to(base), bytes), Use::kRead, "base"}, purpose, call) {
    pending.open();
  }

  const Call call;
  PendingBuffer pending;
};

struct WindowBuffers {
  HashMap<Address, TrackedRegion> regions;
  // The index is the target's rank.
  std::vector<std::vector<Ref<PendingOperation>>> accesses;
  std::size_t access_count = 0;
  std::size_t prune_at = kFirstPruning;
};

WindowBuffers& buffers_of(const Window& window) {
  return PerWindow<WindowBuffers>::of(window);
}

// Drops the operations that are no longer pending, since request-based operations can be completed one by one.
void drop_completed_accesses(WindowBuffers& tracked) {
  const bool gives_up = tracked.access_count > kMaxAccesses;
  if (gives_up) note_unchecked(Unchecked::kOriginBuffers, static_cast<Count>(tracked.access_count));
  tracked.access_count = 0;
  for (auto& operations : tracked.accesses) {
    for (const auto& operation : operations) {
      if (gives_up) operation->stop_tracking();
    }
    std::erase_if(operations, [](const auto& operation) { return !operation->is_pending(); });
    tracked.access_count += operations.size();
  }
  tracked.prune_at = std::clamp(2 * tracked.access_count, kFirstPruning, kMaxAccesses + 1);
}

}  // namespace

void track_window_memory(const Window& window, Address base, Count bytes) {
  if (bytes == 0) return;
  const auto purpose =
      window.flavor == Flavor::kDynamic ? PendingBuffer::Purpose::kAttachment : PendingBuffer::Purpose::kWindow;
  watch_heap_block(base);
  buffers_of(window).regions.try_emplace(base, base, bytes, purpose);
}

void untrack_window_memory(const Window& window, Address base) {
  buffers_of(window).regions.erase(base);
}

void report_window_memory_out_of_scope(const Window& window) {
  // Attached memory can be many regions, and leaving one attached is only unwise.
  if (window.flavor != Flavor::kCreate) return;
  for (auto& [base, region] : buffers_of(window).regions) region.pending.report_if_out_of_scope();
}

void add_origin_buffers(const Window& window, int rank, Ref<PendingOperation> operation) {
  WindowBuffers& tracked = buffers_of(window);
  if (rank >= std::ssize(tracked.accesses)) tracked.accesses.resize(rank + 1);
  tracked.accesses[rank].push_back(std::move(operation));
  if (++tracked.access_count >= tracked.prune_at) drop_completed_accesses(tracked);
}

void release_origin_buffers(const Window& window, int rank) {
  WindowBuffers& tracked = buffers_of(window);
  if (rank >= std::ssize(tracked.accesses)) return;
  auto& operations = tracked.accesses[rank];
  for (const auto& operation : operations) operation->collected();
  tracked.access_count -= operations.size();
  operations.clear();
}

void untrack_window_buffers(const Window& window) {
  PerWindow<WindowBuffers>::forget(window);
}

}  // namespace strictmpi::checks
