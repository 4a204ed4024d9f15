#include "interposers/heap/origins.h"

#include <algorithm>
#include <array>
#include <atomic>

namespace strictmpi::heap {
namespace {

// Twelve frames are enough to get out of an unoptimized std::vector.
constexpr std::size_t kMaxFrames = 12;
constexpr int kOriginBits = 15;
// A recursion can reach one call through any number of stacks. Beyond this many, only the call's own frame is kept.
constexpr int kMaxStacksPerCall = 32;

// A search mostly reads only the first cache line of an origin.
struct alignas(64) KnownOrigin {
  Caller caller = {};
  std::atomic<OriginId> next = 0;
  std::uint8_t word_count = 0;
  std::uint8_t depth = 0;
  std::array<SavedWord, kSavedWordsPerFrame* kMaxFrames> words = {};
  std::array<Address, kMaxFrames> return_addresses = {};
};

// The table is constant-initialized, since a constructor would touch all of its megabytes.
constinit std::array<KnownOrigin, 1 << kOriginBits> origins;
std::array<std::atomic<OriginId>, 1 << kOriginBits> buckets;
// The predicted origin, by the entry frame and the thread's previous origin. A library's wrapper of malloc is reached
// through many stacks, but a program repeats its sequence of calls.
std::array<std::atomic<OriginId>, 1 << kOriginBits> guesses;
std::atomic<std::size_t> origins_made = 1;
std::atomic<bool> is_capturing = false;

bool is_current(const KnownOrigin& origin, EntryFrame entry) {
  return origin.caller.entry == entry && are_unchanged({origin.words.data(), origin.word_count});
}

OriginId add_origin(Caller caller, std::size_t most_frames, std::atomic<OriginId>& end_of_chain, ThreadState& thread) {
  if (thread.is_unwinding || origins_made.load(std::memory_order_relaxed) >= origins.size()) return 0;
  const std::size_t id = origins_made++;
  if (id >= origins.size()) return 0;

  std::array<Frame, kMaxFrames> room;
  thread.is_unwinding = true;
  std::span frames(room.data(), unwind(caller.entry, std::span(room).first(most_frames)));
  thread.is_unwinding = false;
  if (!can_be_confirmed(frames)) frames = frames.first(1);

  KnownOrigin& origin = origins[id];
  origin.caller = caller;
  origin.depth = frames.size();
  std::ranges::transform(frames, origin.return_addresses.begin(), &Frame::return_address);
  if (frames.size() > 1) origin.word_count = list_saved_words(caller.entry, frames, origin.words);
  // If two threads append to the chain at once, one origin drops out of it and is added again next time.
  end_of_chain.store(id, std::memory_order_release);
  return id;
}

OriginId search_chain(const char* function, EntryFrame entry, ThreadState& thread) {
  int stacks = 0;
  std::atomic<OriginId>* link = &buckets[entry.hash(kOriginBits)];
  for (OriginId id = 0; (id = link->load(std::memory_order_acquire)) != 0; link = &origins[id].next) {
    if (is_current(origins[id], entry)) return id;
    if (origins[id].caller.entry == entry) ++stacks;
  }
  return add_origin({function, entry}, stacks < kMaxStacksPerCall ? kMaxFrames : 1, *link, thread);
}

[[gnu::noinline]] OriginId guess_or_search(const char* function, EntryFrame entry, ThreadState& thread) {
  if (function == nullptr || !is_capturing.load(std::memory_order_relaxed)) return 0;
  std::atomic<OriginId>& guess = guesses[(entry.hash(kOriginBits) + thread.last_searched_origin) % guesses.size()];
  OriginId id = guess.load(std::memory_order_acquire);
  if (!is_current(origins[id], entry))
    guess.store(id = search_chain(function, entry, thread), std::memory_order_release);
  return thread.last_searched_origin = id;
}

}  // namespace

void start_capturing_origins() {
  is_capturing = true;
}

OriginId capture_origin(Caller caller, ThreadState& thread) {
  // An empty bucket leads to the unknown origin, which no call's entry frame equals.
  const OriginId first = buckets[caller.entry.hash(kOriginBits)].load(std::memory_order_acquire);
  return is_current(origins[first], caller.entry) ? first : guess_or_search(caller.function, caller.entry, thread);
}

Origin origin_of(OriginId id) {
  const KnownOrigin& origin = origins[id];
  return {origin.caller.function, {origin.return_addresses.data(), origin.depth}};
}

}  // namespace strictmpi::heap
