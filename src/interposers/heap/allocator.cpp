// The heap tracker's wrappers for the C library's allocation functions. This library is an auxiliary filter
// (DT_AUXILIARY) of the MPI library, so the loader puts it just ahead of that: before the C library, and after a
// sanitizer or a program's own allocator. Where that is not enough, it is preloaded (redirect/preloading.h).

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <string_view>

#include "interposers/heap/next.h"
#include "interposers/heap/quarantine.h"
#include "interposers/heap/unset_memory.h"

#define STRICTMPI_CALLER            \
  Caller {                          \
    __func__, STRICTMPI_ENTRY_FRAME \
  }

namespace strictmpi::heap {
namespace {

// A block up to this size moves whenever it is resized, which exposes a stale pointer to it.
constexpr Count kAlwaysMovedBytes = 4096;

// A larger block that MPI has seen moves only while there is credit for the copy. Growth earns credit, so the copies of
// a program that appends take time in proportion to what it appends.
constexpr Count kCreditPerGrownByte = 4;
std::atomic<Count> copying_credit = 16 << 20;

// The listener is set only while `has_listener` is. Tracking that has stopped would have stale records, and stays so.
std::atomic<bool> is_tracking = false;
std::atomic<bool> has_listener = false;
std::atomic<bool> has_stopped = false;
Listener listener;
std::atomic<std::uint64_t> mapping_changes = 0;
std::atomic<std::uint64_t> memory_changes = 0;

void note_mapping_change() {
  ++mapping_changes;
  ++memory_changes;
}

OriginId origin_for(Caller caller) {
  return capture_origin(caller, listener.thread_state());
}

// Returns the size to ask the allocator for. A size of zero has a meaning of its own only for realloc.
std::size_t padded(std::size_t bytes) {
  return std::max(bytes, next().least_bytes);
}

STRICTMPI_RARE void fill_new_block(Address start, std::size_t bytes, std::size_t set_bytes) {
  const bool has_untouched_pages =
      fill_as_unset(start + static_cast<Count>(set_bytes), static_cast<Count>(bytes - set_bytes));
  if (Record* record = has_untouched_pages && set_bytes == 0 ? record_at(start) : nullptr)
    record->set(Record::kHasUntouchedPages);
}

// The first `set_bytes` of the block hold data.
void* tracked(void* block, std::size_t bytes, Caller caller, std::size_t set_bytes = 0) {
  if (block == nullptr || !is_tracking.load(std::memory_order_relaxed)) return block;
  const bool is_heard = has_listener.load(std::memory_order_acquire);
  if (is_heard && listener.is_in_library()) return block;
  const Address start = address_of(block);
  add_record(start, static_cast<Count>(bytes), is_heard ? origin_for(caller) : 0);
  if (is_heard && listener.fills_new_memory && set_bytes < bytes) fill_new_block(start, bytes, set_bytes);
  return block;
}

Record* record_of(void* block) {
  if (block == nullptr || !is_tracking.load(std::memory_order_relaxed)) return nullptr;
  // glibc keeps the size in the word before the block. Its malloc_usable_size would go on to read past the block, and
  // so crash on an invalid pointer that its free can diagnose.
  const std::size_t most_bytes =
      next().is_glibc ? static_cast<std::size_t*>(block)[-1] : next().malloc_usable_size(block);
  return record_at(address_of(block), static_cast<Count>(most_bytes));
}

// The C library would have detected the double free, but for the quarantine.
void abort_if_freed(const Record& record) {
  if (!record.has(Record::kFreed)) return;
  constexpr std::string_view kMessage = "strictmpi: a heap block is freed twice\n";
  TEMP_FAILURE_RETRY(write(STDERR_FILENO, kMessage.data(), kMessage.size()));
  std::abort();
}

void keep_if_in_use(Record& record, Caller caller) {
  if (record.has(Record::kWatched) && listener.is_released_early(record.start, record.bytes(), caller))
    record.set(Record::kKept);
}

void quarantine(Record& record, Caller caller) {
  const bool is_watched = record.has(Record::kWatched);
  ThreadState& thread = listener.thread_state();
  put_in_quarantine(record, capture_origin(caller, thread), thread);
  if (is_watched) ++memory_changes;
}

[[gnu::noinline]] void release_unusual(Record& record, const char* function, EntryFrame entry) {
  if (!has_listener.load(std::memory_order_acquire)) {
    void* block = pointer_to(record.start);
    remove_record(record);
    return next().free(block);
  }
  abort_if_freed(record);
  const Caller caller = listener.is_in_library() ? listener.library_caller() : Caller{function, entry};
  keep_if_in_use(record, caller);
  quarantine(record, caller);
}

void release(Record& record, Caller caller) {
  const bool is_usual = has_listener.load(std::memory_order_acquire) &&
                        record.flags.load(std::memory_order_relaxed) == 0 && !listener.is_in_library();
  is_usual ? quarantine(record, caller) : release_unusual(record, caller.function, caller.entry);
}

bool must_move(const Record& record, std::size_t new_bytes) {
  const Count old_bytes = record.bytes();
  if (!has_listener.load(std::memory_order_acquire)) return false;
  if (old_bytes <= kAlwaysMovedBytes || record.has(Record::kKept)) return true;
  if (!record.has(Record::kWatched) || old_bytes > kLargestQuarantinedBlock) return false;
  const auto bytes = static_cast<Count>(std::min<std::size_t>(new_bytes, 2 * old_bytes));
  const Count copied = std::min(bytes, old_bytes);
  const Count credit = copying_credit += kCreditPerGrownByte * (bytes - copied);
  if (credit < copied) return false;
  copying_credit -= copied;
  return true;
}

void* resize(void* block, std::size_t bytes, Record& record, Caller caller) {
  abort_if_freed(record);
  keep_if_in_use(record, caller);
  const auto old_bytes = static_cast<std::size_t>(record.bytes());
  if (!must_move(record, bytes)) {
    if (record.has(Record::kWatched)) ++memory_changes;
    remove_record(record);
    return tracked(next().realloc(block, bytes > 0 ? padded(bytes) : 0), bytes, caller, old_bytes);
  }
  void* moved = bytes > 0 ? next().malloc(padded(bytes)) : nullptr;
  if (moved != nullptr) std::memcpy(moved, block, std::min(bytes, next().malloc_usable_size(block)));
  tracked(moved, bytes, caller, old_bytes);
  if (moved != nullptr || bytes == 0) quarantine(record, caller);
  return moved;
}

void stop() {
  has_stopped = true;
  is_tracking = false;
  ++memory_changes;
}

void begin_to_track() {
  // The records rely on how the allocator spaces its blocks.
  if (has_stopped || is_tracking || (!next().is_glibc && next().least_bytes == 0)) return;
  if (!open_quarantine()) return;
  // A forked child is not a rank, and may have inherited a lock that unwinding needs.
  pthread_atfork(nullptr, nullptr, stop);
  is_tracking = true;
}

void start(Listener given) {
  listener = given;
  has_listener = true;
  begin_to_track();
}

// An array that Python has allocated before it loads MPI can be a buffer too.
[[gnu::constructor]] void begin_if_preloaded() {
  const char* preloaded = std::getenv("LD_PRELOAD");
  const std::size_t place = std::string_view(preloaded != nullptr ? preloaded : "").find(kTrackerFile);
  if (place > kOperatorsFile.size() + 1 || preloaded[place + kTrackerFile.size()] != ':') return;
  const char* others = preloaded + place + kTrackerFile.size() + 1;
  *others != '\0' ? setenv("LD_PRELOAD", others, 1) : unsetenv("LD_PRELOAD");
  begin_to_track();
}

void adopt(Address start, Count bytes) {
  add_record(start, bytes, origin_for(listener.library_caller()));
  if (listener.fills_new_memory) fill_as_unset(start, bytes);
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
    .adopt = adopt,
    .watch = mark<Record::kWatched>,
    .keep = mark<Record::kKept>,
    .allocation_of =
        [](Address start) {
          const Record* record = record_at(start);
          return origin_of(record != nullptr ? record->allocation : 0);
        },
    .release_of = [](Address start) { return origin_of(release_in_quarantine(start)); },
    .is_tracking = [] { return is_tracking.load(); },
    .take_reused_blocks = take_reused_blocks,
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

STRICTMPI_HOT void* malloc(std::size_t bytes) noexcept {
  return tracked(next().malloc(padded(bytes)), bytes, STRICTMPI_CALLER);
}

void* calloc(std::size_t count, std::size_t size) noexcept {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes)) return next().calloc(count, size);
  return tracked(next().calloc(1, padded(bytes)), bytes, STRICTMPI_CALLER, bytes);
}

void* memalign(std::size_t alignment, std::size_t bytes) noexcept {
  return tracked(next().memalign(alignment, padded(bytes)), bytes, STRICTMPI_CALLER);
}

void* aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept {
  return tracked(next().aligned_alloc(alignment, padded(bytes)), bytes, STRICTMPI_CALLER);
}

int posix_memalign(void** block, std::size_t alignment, std::size_t bytes) noexcept {
  const int error = next().posix_memalign(block, alignment, padded(bytes));
  if (error == 0) tracked(*block, bytes, STRICTMPI_CALLER);
  return error;
}

void* realloc(void* block, std::size_t bytes) noexcept {
  if (Record* record = record_of(block)) return resize(block, bytes, *record, STRICTMPI_CALLER);
  const bool frees = block != nullptr && bytes == 0;
  return tracked(next().realloc(block, frees ? 0 : padded(bytes)), bytes, STRICTMPI_CALLER,
                 block != nullptr ? bytes : 0);
}

// The C library's own would call realloc, but mimalloc's does not.
void* reallocarray(void* block, std::size_t count, std::size_t size) noexcept {
  std::size_t bytes = 0;
  if (!__builtin_mul_overflow(count, size, &bytes)) return realloc(block, bytes);
  errno = ENOMEM;
  return nullptr;
}

STRICTMPI_HOT void free(void* block) noexcept {
  if (Record* record = record_of(block)) return release(*record, STRICTMPI_CALLER);
  next().free(block);
}

// The program may use all the bytes that this function reports, so the record grows to that size.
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
  const bool is_called_by_program = is_tracking && has_listener && !listener.is_in_library();
  if (is_called_by_program &&
      listener.is_released_early(address_of(start), static_cast<Count>(bytes), STRICTMPI_CALLER))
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

// A library with deep binding calls the C library's free and realloc directly, so no record could be trusted any more.
void* dlopen(const char* file, int mode) noexcept {
  if ((mode & RTLD_DEEPBIND) != 0) stop();
  // The call must compile to a tail call: the loader searches the run path of the module that the return address lies
  // in.
  return next().dlopen(file, mode);
}

int dl_iterate_phdr(int (*callback)(dl_phdr_info*, std::size_t, void*), void* argument) {
  if (!has_listener.load(std::memory_order_acquire)) return next().dl_iterate_phdr(callback, argument);
  bool& is_listing = listener.thread_state().is_listing_modules;
  const bool was_listing = std::exchange(is_listing, true);
  const int result = next().dl_iterate_phdr(callback, argument);
  is_listing = was_listing;
  return result;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop

}  // namespace strictmpi::heap
