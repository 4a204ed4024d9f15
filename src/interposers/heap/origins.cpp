#include "interposers/heap/origins.h"

#include <array>
#include <atomic>

namespace strictmpi::heap {
namespace {

// Enough to get out of an unoptimized std::vector.
constexpr std::size_t kMaxFrames = 12;
constexpr int kOriginBits = 14;
// A recursion reaches one call in endless ways. Beyond so many, only the call's own line is kept.
constexpr int kMaxWays = 32;

struct KnownOrigin {
  Caller caller = {};
  std::atomic<OriginId> next = 0;
  std::size_t depth = 0;
  std::array<Frame, kMaxFrames> frames = {};
};

// A constructor would touch all of its megabytes.
constinit std::array<KnownOrigin, 1 << kOriginBits> origins;
std::array<std::atomic<OriginId>, 1 << kOriginBits> buckets;
std::atomic<std::size_t> origins_made = 1;
std::atomic<bool> is_capturing = false;
[[gnu::tls_model("initial-exec")]] thread_local bool is_unwinding = false;

bool is_current(const KnownOrigin& origin) {
  return origin.depth == 1 || still_stand({origin.frames.data(), origin.depth});
}

OriginId add_origin(Caller caller, std::size_t most_frames, std::atomic<OriginId>& end_of_chain) {
  if (is_unwinding || origins_made.load(std::memory_order_relaxed) >= origins.size()) return 0;
  const std::size_t id = origins_made++;
  if (id >= origins.size()) return 0;

  KnownOrigin& origin = origins[id];
  origin.caller = caller;
  is_unwinding = true;
  origin.depth = unwind(caller.entry, std::span(origin.frames).first(most_frames));
  is_unwinding = false;
  if (!can_be_confirmed({origin.frames.data(), origin.depth})) origin.depth = 1;
  // If another thread gets there first, one of the two is made again next time.
  end_of_chain.store(id, std::memory_order_release);
  return id;
}

}  // namespace

void start_capturing_origins() {
  is_capturing = true;
}

OriginId capture_origin(Caller caller) {
  if (caller.function == nullptr || !is_capturing.load(std::memory_order_relaxed)) return 0;
  int ways = 0;
  std::atomic<OriginId>* link = &buckets[caller.entry.hash(kOriginBits)];
  for (OriginId id = 0; (id = link->load(std::memory_order_acquire)) != 0; link = &origins[id].next) {
    const KnownOrigin& origin = origins[id];
    if (origin.caller.entry != caller.entry) continue;
    if (is_current(origin)) return id;
    ++ways;
  }
  return add_origin(caller, ways < kMaxWays ? kMaxFrames : 1, *link);
}

Origin origin_of(OriginId id) {
  const KnownOrigin& origin = origins[id];
  return {origin.caller.function, {origin.frames.data(), origin.depth}};
}

}  // namespace strictmpi::heap
