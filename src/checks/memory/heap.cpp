#include "checks/memory/heap.h"

#include <dlfcn.h>

#include "checks/pending/loan.h"
#include "generated/catalogue.h"
#include "runtime/job/job.h"
#include "runtime/job/launch.h"
#include "runtime/job/options.h"

namespace strictmpi::checks {
namespace {

const heap::Tracker* loaded_tracker = nullptr;
// Null unless it is at work.
const heap::Tracker* tracker = nullptr;

Witness witness_of(heap::Origin origin) {
  if (origin.function == nullptr) return {};
  Location location(role::kDefault, {job_rank()}, origin.function);
  for (const Frame& frame : origin.frames) location.stack.push_back(locate(frame.return_address));
  return location;
}

heap::Caller library_caller() {
  const ActiveCall* call = ActiveCall::current;
  return call != nullptr ? heap::Caller{call->function().name, call->frame()} : heap::Caller{};
}

bool is_released_early(Address start, Count bytes, heap::Caller caller) {
  if (caller.function == nullptr || bytes <= 0) return false;
  std::optional<Visit> visit;
  if (!is_in_library()) visit.emplace();
  auto releasing_call = [&] {
    const Ref<const CallPath> path = capture_path(caller.entry);
    return witness_of({caller.function, path->frames});
  };
  return job().is_active() && report_if_lent({start, start + bytes}, releasing_call);
}

// A sanitizer, Valgrind or the program may have replaced some of the functions, so this tries them as the program
// would.
bool sees_allocations() {
  auto* const allocate = reinterpret_cast<void* (*)(std::size_t)>(dlsym(RTLD_DEFAULT, "malloc"));
  auto* const resize = reinterpret_cast<void* (*)(void*, std::size_t)>(dlsym(RTLD_DEFAULT, "realloc"));
  auto* const release = reinterpret_cast<void (*)(void*)>(dlsym(RTLD_DEFAULT, "free"));
  auto is_seen_as_freed = [](void* block) {
    const std::optional<heap::Block> seen = tracker->find(address_of(block));
    return seen && seen->is_freed;
  };
  void* const first = allocate(1);
  void* const second = resize(first, 2);
  release(second);
  return is_seen_as_freed(first) && is_seen_as_freed(second);
}

// A bad variable is told when the program begins to use MPI.
bool is_switched_on() {
  try {
    return options_from_environment().tracks_heap;
  } catch (const UsageError&) {
    return false;
  }
}

}  // namespace

void start_tracking_heap() {
  if (strictmpi_heap_tracker != nullptr) loaded_tracker = strictmpi_heap_tracker();
  if (loaded_tracker == nullptr || !is_switched_on()) return;
  tracker = loaded_tracker;
  tracker->start({is_in_library, library_caller, is_released_early});
  if (!sees_allocations()) return std::exchange(tracker, nullptr)->stop();
  // Not before, since unwinding through the loader takes a millisecond.
  tracker->capture_origins();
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

Witness allocation_of(const heap::Block& block) {
  return witness_of(tracker->allocation_of(block.start));
}

Witness release_of(const heap::Block& block) {
  return witness_of(tracker->release_of(block.start));
}

std::uint64_t mapping_changes() {
  return loaded_tracker != nullptr ? loaded_tracker->mapping_changes.load() : 0;
}

std::uint64_t memory_changes() {
  return loaded_tracker != nullptr ? loaded_tracker->memory_changes.load() : 0;
}

}  // namespace strictmpi::checks
