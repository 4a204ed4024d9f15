// The C library's allocation functions, with tracking. The loader puts this library just ahead of the MPI library,
// whose auxiliary filter it is. So it comes before the C library, and after a sanitizer or a program's own allocator.

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <string_view>

#include "interposers/heap/next.h"
#include "interposers/heap/quarantine.h"

#define STRICTMPI_CALLER            \
  Caller {                          \
    __func__, STRICTMPI_ENTRY_FRAME \
  }

namespace strictmpi::heap {
namespace {

// So small a block moves whenever it is resized, which exposes a stale pointer to it.
constexpr Count kAlwaysMovedBytes = 4096;

std::atomic<bool> is_tracking = false;
Listener listener;
std::atomic<std::uint64_t> mapping_changes = 0;
std::atomic<std::uint64_t> memory_changes = 0;

void note_mapping_change() {
  ++mapping_changes;
  ++memory_changes;
}

void* tracked(void* block, std::size_t bytes, Caller caller) {
  if (block != nullptr && is_tracking.load(std::memory_order_relaxed) && !listener.is_in_library()) {
    add_record(address_of(block), static_cast<Count>(bytes), capture_origin(caller));
  }
  return block;
}

Record* record_of(void* block) {
  return block != nullptr && is_tracking.load(std::memory_order_relaxed) ? record_at(address_of(block)) : nullptr;
}

// The C library would have seen it, but for the quarantine.
void abort_if_freed(const Record& record) {
  if (!record.has(Record::kFreed)) return;
  constexpr std::string_view kMessage = "strictmpi: a heap block is freed twice\n";
  TEMP_FAILURE_RETRY(write(STDERR_FILENO, kMessage.data(), kMessage.size()));
  std::abort();
}

void release(Record& record, Caller caller) {
  abort_if_freed(record);
  if (listener.is_in_library()) caller = listener.library_caller();
  const bool is_watched = record.has(Record::kWatched);
  const bool stays = is_watched && listener.is_released_early(record.start, record.bytes(), caller);
  if (stays) record.set(Record::kKept);
  put_in_quarantine(record, capture_origin(caller));
  if (is_watched) ++memory_changes;
}

void* resize(void* block, std::size_t bytes, Record& record, Caller caller) {
  abort_if_freed(record);
  const Count old_bytes = record.bytes();
  if (old_bytes > kAlwaysMovedBytes && !record.has(Record::kWatched)) {
    remove_record(record);
    return tracked(next().realloc(block, bytes), bytes, caller);
  }
  void* moved = bytes > 0 ? tracked(next().malloc(bytes), bytes, caller) : nullptr;
  if (moved != nullptr) std::memcpy(moved, block, std::min(bytes, next().malloc_usable_size(block)));
  if (moved != nullptr || bytes == 0) release(record, caller);
  return moved;
}

void stop() {
  is_tracking = false;
}

// The records rely on how glibc spaces its blocks.
bool has_glibc_behind() {
  Dl_info place{};
  return dladdr(reinterpret_cast<void*>(next().malloc), &place) != 0 &&
         std::string_view(place.dli_fname).ends_with("/libc.so.6");
}

void start(Listener given) {
  if (!has_glibc_behind()) return;
  listener = given;
  // A child is no rank, and may have inherited a lock that unwinding needs.
  pthread_atfork(nullptr, nullptr, stop);
  is_tracking = true;
}

template <Record::Flag kFlag>
void mark(Address start) {
  if (Record* record = record_at(start)) record->set(kFlag);
}

constexpr Tracker kTracker{
    .start = start,
    .stop = stop,
    .capture_origins = start_capturing_origins,
    .find = [](Address address) { return is_tracking ? find_block(address) : std::nullopt; },
    .adopt = [](Address start, Count bytes) { add_record(start, bytes, capture_origin(listener.library_caller())); },
    .watch = mark<Record::kWatched>,
    .keep = mark<Record::kKept>,
    .allocation_of =
        [](Address start) {
          const Record* record = record_at(start);
          return origin_of(record != nullptr ? record->allocation : 0);
        },
    .release_of = [](Address start) { return origin_of(release_in_quarantine(start)); },
    .mapping_changes = mapping_changes,
    .memory_changes = memory_changes,
};

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
extern "C" {

const Tracker* strictmpi_heap_tracker() {
  return &kTracker;
}

void* malloc(std::size_t bytes) noexcept {
  return tracked(next().malloc(bytes), bytes, STRICTMPI_CALLER);
}

void* calloc(std::size_t count, std::size_t size) noexcept {
  return tracked(next().calloc(count, size), count * size, STRICTMPI_CALLER);
}

void* memalign(std::size_t alignment, std::size_t bytes) noexcept {
  return tracked(next().memalign(alignment, bytes), bytes, STRICTMPI_CALLER);
}

void* aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept {
  return tracked(next().aligned_alloc(alignment, bytes), bytes, STRICTMPI_CALLER);
}

int posix_memalign(void** block, std::size_t alignment, std::size_t bytes) noexcept {
  const int error = next().posix_memalign(block, alignment, bytes);
  if (error == 0) tracked(*block, bytes, STRICTMPI_CALLER);
  return error;
}

void* realloc(void* block, std::size_t bytes) noexcept {
  if (Record* record = record_of(block)) return resize(block, bytes, *record, STRICTMPI_CALLER);
  return tracked(next().realloc(block, bytes), bytes, STRICTMPI_CALLER);
}

void free(void* block) noexcept {
  if (Record* record = record_of(block)) return release(*record, STRICTMPI_CALLER);
  next().free(block);
}

// The program may use all that it is told of.
std::size_t malloc_usable_size(void* block) noexcept {
  const std::size_t bytes = next().malloc_usable_size(block);
  Record* record = record_of(block);
  if (record == nullptr || record->bytes() == static_cast<Count>(bytes)) return bytes;
  const OriginId allocation = record->allocation;
  const bool was_watched = record->has(Record::kWatched);
  remove_record(*record);
  add_record(address_of(block), static_cast<Count>(bytes), allocation);
  if (was_watched) mark<Record::kWatched>(address_of(block));
  return bytes;
}

int munmap(void* start, std::size_t bytes) noexcept {
  const bool is_programs = is_tracking && !listener.is_in_library();
  if (is_programs && listener.is_released_early(address_of(start), static_cast<Count>(bytes), STRICTMPI_CALLER))
    return 0;
  const int result = next().munmap(start, bytes);
  note_mapping_change();
  return result;
}

int mprotect(void* start, std::size_t bytes, int protection) noexcept {
  const int result = next().mprotect(start, bytes, protection);
  note_mapping_change();
  return result;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop

}  // namespace strictmpi::heap
