#include "interposers/heap/origins.h"

#include <array>
#include <atomic>

namespace strictmpi::heap {
namespace {

// Twelve frames are enough to get out of an unoptimized std::vector.
constexpr std::size_t kMaxFrames = 12;
constexpr int kOriginBits = 14;
// A recursion can reach one call through any number of stacks. Beyond this many, only the call's own frame is kept.
constexpr int kMaxStacksPerCall = 32;

struct KnownOrigin {
  Caller caller = {};
  std::atomic<OriginId> next = 0;
  std::size_t depth = 0;
  std::array<Frame, kMaxFrames> frames = {};
};

// The table is constant-initialized, since a constructor would touch all of its megabytes.
constinit std::array<KnownOrigin, 1 << kOriginBits> origins;
std::array<std::atomic<OriginId>, 1 << kOriginBits> buckets;
std::atomic<std::size_t> origins_made = 1;
std::atomic<bool> is_capturing = false;

bool is_current(const KnownOrigin& origin) {
  return origin.depth == 1 || frames_unchanged({origin.frames.data(), origin.depth});
}

OriginId add_origin(Caller caller, std::size_t most_frames, std::atomic<OriginId>& end_of_chain, ThreadState& thread) {
  if (thread.is_unwinding || origins_made.load(std::memory_order_relaxed) >= origins.size()) return 0;
  const std::size_t id = origins_made++;
  if (id >= origins.size()) return 0;

  KnownOrigin& origin = origins[id];
  origin.caller = caller;
  thread.is_unwinding = true;
  origin.depth = unwind(caller.entry, std::span(origin.frames).first(most_frames));
  thread.is_unwinding = false;
  if (!can_be_confirmed({origin.frames.data(), origin.depth})) origin.depth = 1;
  // If two threads append to the chain at once, one origin drops out of it and is added again next time.
  end_of_chain.store(id, std::memory_order_release);
  return id;
}

}  // namespace

void start_capturing_origins() {
  is_capturing = true;
}

OriginId capture_origin(Caller caller, ThreadState& thread) {
  if (caller.function == nullptr || !is_capturing.load(std::memory_order_relaxed)) return 0;
  int stacks = 0;
  std::atomic<OriginId>* link = &buckets[caller.entry.hash(kOriginBits)];
  for (OriginId id = 0; (id = link->load(std::memory_order_acquire)) != 0; link = &origins[id].next) {
    const KnownOrigin& origin = origins[id];
    if (origin.caller.entry != caller.entry) continue;
    if (is_current(origin)) return id;
    ++stacks;
  }
  return add_origin(caller, stacks < kMaxStacksPerCall ? kMaxFrames : 1, *link, thread);
}

Origin origin_of(OriginId id) {
  const KnownOrigin& origin = origins[id];
  return {origin.caller.function, {origin.frames.data(), origin.depth}};
}

}  // namespace strictmpi::heap
