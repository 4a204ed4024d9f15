#include "checks/memory/heap.h"

#include <dlfcn.h>

#include "generated/catalogue.h"
#include "runtime/config/launch.h"
#include "runtime/config/options.h"
#include "runtime/errors/unchecked.h"
#include "runtime/state/job.h"

namespace strictmpi::checks {
namespace {

// Equal to `loaded_tracker` while heap tracking is active, and otherwise null.
const heap::Tracker* tracker = nullptr;
ReleaseCheck release_check = nullptr;

ShownCall shown_call_of(const char* function, std::span<const Address> return_addresses) {
  if (function == nullptr) return {};
  Location location(role::kDefault, {job_rank()}, function);
  for (const Address address : return_addresses) location.stack.push_back(locate(address));
  return location;
}

ShownCall shown_call_of(const heap::Origin& origin) {
  return shown_call_of(origin.function, std::span(origin.return_addresses).first(origin.depth));
}

heap::ThreadState& tracker_thread_state() {
  [[gnu::tls_model("initial-exec")]] static constinit thread_local heap::ThreadState state;
  return state;
}

heap::Caller library_caller() {
  const ActiveCall* call = ActiveCall::current;
  return call != nullptr ? heap::Caller{call->function().name, call->frame()} : heap::Caller{};
}

bool is_released_early(Address start, Count bytes, heap::Caller caller) {
  if (caller.function == nullptr || bytes <= 0 || !job().is_active()) return false;
  if (tracker_thread_state().is_listing_modules) return false;
  std::optional<LibraryScope> scope;
  if (!is_in_library()) scope.emplace();
  auto releasing_call = [&] { return shown_call_of(caller.function, capture_path(caller.entry)->return_addresses()); };
  return release_check({start, start + bytes}, releasing_call);
}

// A sanitizer, Valgrind or the program may have replaced some of the allocation functions. So call them as the program
// would, and check that the tracker noticed.
bool sees_allocations() {
  auto* const allocate = reinterpret_cast<void* (*)(std::size_t)>(dlsym(RTLD_DEFAULT, "malloc"));
  auto* const resize = reinterpret_cast<void* (*)(void*, std::size_t)>(dlsym(RTLD_DEFAULT, "realloc"));
  auto* const release = reinterpret_cast<void (*)(void*)>(dlsym(RTLD_DEFAULT, "free"));
  auto is_seen_as_freed = [](void* block) {
    const std::optional<heap::Block> seen = tracker->find(address_of(block));
    return seen && seen->is_freed;
  };
  void* const first = allocate(1);
  void* const second = resize(first, 64);
  release(second);
  return is_seen_as_freed(first) && is_seen_as_freed(second);
}

// An invalid environment variable is reported later, when the program begins to use MPI.
Options options_at_load() {
  try {
    return options_from_environment();
  } catch (const UsageError&) {
    return {};
  }
}

}  // namespace

void stop_tracking_heap() {
  if (tracker != nullptr) std::exchange(tracker, nullptr)->stop();
}

void start_tracking_heap(ReleaseCheck check) {
  release_check = check;
  if (strictmpi_heap_tracker != nullptr) loaded_tracker = strictmpi_heap_tracker();
  const Options options = options_at_load();
  reports_unset_data = options.reports_unset_data;
  if (loaded_tracker == nullptr) return;
  tracker = loaded_tracker;
  if (!options.tracks_heap) return stop_tracking_heap();
  tracker->start({heap::ThreadLocal(tracker_thread_state()), heap::ThreadLocal(ActiveCall::current),
                  heap::ThreadLocal(LibraryScope::is_active), library_caller, is_released_early, reports_unset_data});
  if (!sees_allocations()) return stop_tracking_heap();
  // Stacks are captured only after the test above, since unwinding through the loader takes a millisecond.
  tracker->capture_origins(unwind);
}

bool is_tracking_heap() {
  return tracker != nullptr && tracker->is_tracking();
}

void note_limits_of_heap_tracking() {
  if (!is_tracking_heap()) return note_unchecked(Unchecked::kHeap);
  note_unchecked(Unchecked::kReusedBlocks, tracker->take_reused_blocks());
}

void track_allocation(Address start, Count bytes) {
  if (tracker != nullptr) tracker->adopt(start, bytes);
}

std::optional<heap::Block> watch_heap_block(Address address) {
  if (tracker == nullptr) return std::nullopt;
  const std::optional<heap::Block> block = tracker->find(address);
  if (block && !block->is_watched) tracker->watch(block->start);
  return block;
}

void keep_heap_block(const heap::Block& block) {
  tracker->keep(block.start);
}

ShownCall allocation_of(const heap::Block& block) {
  return shown_call_of(tracker->allocation_of(block.start));
}

ShownCall release_of(const heap::Block& block) {
  return shown_call_of(tracker->release_of(block.start));
}

}  // namespace strictmpi::checks
