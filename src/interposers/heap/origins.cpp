// The origins of one entry frame form a decision tree. If an origin is not the current stack, the first word that
// differs picks the next one to compare. So a search takes at most one step for each frame at which stacks branch.

#include "interposers/heap/origins.h"

#include <algorithm>
#include <array>
#include <atomic>

namespace strictmpi::heap {
namespace {

// A recursion can reach one call through any number of stacks. Beyond this many, only the call's own frame is kept.
constexpr int kMaxStacksPerCall = 32;
constexpr std::size_t kCellCount = std::size_t{1} << 8 * sizeof(OriginId);
constexpr int kEdgeBits = 17;

// The origin's words follow this header.
struct KnownOrigin {
  std::span<SavedWord> words() { return {reinterpret_cast<SavedWord*>(this + 1), word_count}; }

  Caller caller = {};
  // Has a bit for each word that is a return address.
  std::uint32_t return_addresses = 0;
  std::uint8_t word_count = 0;
  // The number of origins with this entry frame, which only the first of them keeps.
  std::atomic<std::uint8_t> stacks = 0;
};

// An origin takes one cell, or two if most of its frames have frame pointers. Its id is the index of the first.
struct alignas(64) Cell {
  KnownOrigin origin;
  std::array<SavedWord, 14> words = {};
};

// The table is constant-initialized, since a constructor would touch all of its megabytes.
constinit std::array<Cell, kCellCount> cells;
std::atomic<std::size_t> cells_used = 1;
// The edges of all trees, by a hash of the path from the root. A collision only adds a step to the search.
std::array<std::atomic<OriginId>, 1 << kEdgeBits> edges;
// The predicted origin, by the entry frame and the thread's previous origin. A library's wrapper of malloc is reached
// through many stacks, but a program repeats its sequence of calls.
std::array<std::atomic<OriginId>, 1 << 15> guesses;
std::atomic<Unwinder*> unwind_stack = nullptr;

std::uint64_t root_key(EntryFrame entry) {
  return static_cast<std::uint64_t>(entry.return_address + entry.frame_address) * kGoldenRatio;
}

std::atomic<OriginId>& edge_at(std::uint64_t key) {
  return edges[key >> (64 - kEdgeBits)];
}

bool is_current(OriginId id, EntryFrame entry) {
  KnownOrigin& origin = cells[id].origin;
  return origin.caller.entry == entry && are_unchanged(origin.words());
}

OriginId add_origin(Caller caller, std::size_t most_frames, ThreadState& thread) {
  if (thread.is_unwinding || cells_used.load(std::memory_order_relaxed) >= kCellCount) return 0;
  std::array<SavedWord, kSavedWordsPerFrame * Origin::kMaxFrames> all_words;
  std::array<Frame, Origin::kMaxFrames> all_frames;
  thread.is_unwinding = true;
  const std::span frames(all_frames.data(), unwind_stack.load()(caller.entry, {all_frames.data(), most_frames}));
  thread.is_unwinding = false;
  const bool has_words = frames.size() > 1 && can_be_confirmed(frames);
  const std::span words(all_words.data(), has_words ? list_saved_words(caller.entry, frames, all_words) : 0);

  const std::size_t needed = words.size() <= Cell().words.size() ? 1 : 2;
  const std::size_t id = cells_used.fetch_add(needed);
  if (id + needed > kCellCount) return 0;
  KnownOrigin& origin = cells[id].origin;
  origin.caller = caller;
  origin.stacks = 1;
  origin.word_count = words.size();
  std::ranges::copy(words, origin.words().begin());
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (std::ranges::count(frames, words[index].slot, &Frame::slot) > 0) origin.return_addresses |= 1 << index;
  }
  return id;
}

// Follows the edges from `key` to the current stack's origin, and adds that if it is new.
OriginId search_tree(Caller caller, std::uint64_t key, std::size_t most_frames, ThreadState& thread) {
  KnownOrigin* root = nullptr;
  while (const OriginId id = edge_at(key).load(std::memory_order_acquire)) {
    KnownOrigin& origin = cells[id].origin;
    Address difference = 1;
    if (origin.caller.entry == caller.entry) {
      const auto changed = std::ranges::find_if(origin.words(), &SavedWord::has_changed);
      if (changed == origin.words().end()) return id;
      difference = changed->slot + read_slot(changed->slot);
      if (root == nullptr) root = &origin;
    }
    key = (key + difference) * kGoldenRatio;
  }
  if (root != nullptr && most_frames > 1) {
    if (root->stacks >= kMaxStacksPerCall) return search_tree(caller, ~root_key(caller.entry), 1, thread);
    ++root->stacks;
  }
  // If two threads add an origin at one edge, one of the origins is added again next time.
  const OriginId id = add_origin(caller, most_frames, thread);
  if (id != 0) edge_at(key).store(id, std::memory_order_release);
  return id;
}

[[gnu::noinline]] OriginId guess_or_search(const char* function, EntryFrame entry, ThreadState& thread) {
  if (function == nullptr || unwind_stack.load(std::memory_order_relaxed) == nullptr) return 0;
  std::atomic<OriginId>& guess = guesses[(entry.hash(kEdgeBits) + thread.last_searched_origin) % guesses.size()];
  OriginId id = guess.load(std::memory_order_acquire);
  if (!is_current(id, entry)) {
    id = search_tree({function, entry}, root_key(entry), Origin::kMaxFrames, thread);
    guess.store(id, std::memory_order_release);
  }
  return thread.last_searched_origin = id;
}

}  // namespace

void start_capturing_origins(Unwinder* unwinder) {
  unwind_stack = unwinder;
}

OriginId capture_origin(Caller caller, ThreadState& thread) {
  // An empty edge leads to the unknown origin, which no call's entry frame equals.
  const OriginId root = edge_at(root_key(caller.entry)).load(std::memory_order_acquire);
  return is_current(root, caller.entry) ? root : guess_or_search(caller.function, caller.entry, thread);
}

Origin origin_of(OriginId id) {
  KnownOrigin& known = cells[id].origin;
  Origin origin{known.caller.function, {known.caller.entry.return_address}, 1};
  for (std::size_t index = 0; index < known.word_count; ++index) {
    if ((known.return_addresses >> index & 1) != 0)
      origin.return_addresses[origin.depth++] = without_signature(known.words()[index].value);
  }
  return origin;
}

}  // namespace strictmpi::heap
