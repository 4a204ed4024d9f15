#include "runtime/calls/stack.h"

#include <absl/container/inlined_vector.h>
#include <absl/types/span.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "runtime/base/hash_tables.h"
#include "runtime/base/no_destructor.h"
#include "runtime/base/valgrind.h"

namespace strictmpi {
namespace {

constexpr int kBucketBits = 11;
constexpr int kGuessBits = 13;
constexpr std::size_t kMaxPathsPerBucket = 32;
// A recursion can reach one call through millions of stacks. Once a call site has this many, further ones are
// shortened.
constexpr int kMaxWholeStacks = 1024;

using Paths = std::vector<Ref<const CallPath>>;

// A module's segment that a stack has run through. There are few, even if stacks have thousands of return addresses.
struct CodeSegment {
  PinnedAddress pin(Address address) const { return {module, address - base}; }

  Address base;
  Address begin;
  Address end;
  const ModuleFile* module;
  bool can_be_unloaded;
};

struct CallSite {
  // The number of interned stacks that begin here.
  int stacks = 0;
  RecursiveCalls recursive_calls = {};
};

struct Stacks : ConstructedAtLoad {
  std::vector<CodeSegment> segments;
  HashMap<Address, CallSite> sites;
  std::uint64_t code_known_as_of = 0;
  std::vector<std::vector<PinnedAddress>> by_id{1};
  // The keys are the elements of `by_id`.
  HashMap<absl::Span<const PinnedAddress>, StackId> ids{{absl::Span<const PinnedAddress>(), 0}};
  // The cached paths, by a hash of the entry frame, with the likeliest first. A collision only costs another unwind.
  std::array<Paths, 1 << kBucketBits> paths;
  // The predicted path, by the entry frame and the stack of the previous call. A library's wrapper is reached through
  // many paths, but a program repeats its sequence of calls.
  std::array<Ref<const CallPath>, 1 << kGuessBits> guesses;
};

CodeSegment segment_of(Address address) {
  std::vector<CodeSegment>& segments = singleton<Stacks>().segments;
  for (const CodeSegment& segment : segments) {
    if (segment.begin <= address && address < segment.end) return segment;
  }
  const auto [module, offset] = pin(address);
  const Address base = address - offset;
  const std::optional<PlaceInModule> place = find_module(address);
  if (!place) return {base, address, address + 1, module, true};
  segments.push_back({base, base + place->segment_begin, base + place->segment_end, module, can_be_unloaded(address)});
  return segments.back();
}

// Shortens a recursive path, and returns the addresses that remain in its stack.
std::vector<Address> shorten(CallPath& path, CallSite& site) {
  auto [inner, others, addresses] = site.recursive_calls.shorten(path.frames);
  path.frames = std::move(inner);
  path.loose_frames = std::move(others);
  return std::move(addresses);
}

void describe(CallPath& path) {
  auto& stacks = singleton<Stacks>();
  const std::uint64_t unloaded = modules_unloaded();
  if (std::exchange(stacks.code_known_as_of, unloaded) != unloaded) {
    stacks.segments.clear();
    stacks.sites.clear();
  }
  CallSite& site = stacks.sites[path.entry.return_address];
  const std::vector<Address> addresses = site.stacks >= kMaxWholeStacks ? shorten(path, site) : path.return_addresses();
  absl::InlinedVector<PinnedAddress, kMaxFrames> pinned;
  for (const Address address : addresses) {
    const CodeSegment segment = segment_of(address);
    pinned.push_back(segment.pin(address));
    if (segment.can_be_unloaded) path.modules_unloaded = unloaded;
  }
  const std::size_t next_id = stacks.by_id.size();
  path.stack = intern_stack(pinned);
  if (path.stack == next_id) ++site.stacks;
}

STRICTMPI_RARE Ref<const CallPath> capture_anew(EntryFrame entry, Paths& bucket, Ref<const CallPath>& guess) {
  std::array<Frame, kMaxFrames> frames;
  const auto path = make_ref<CallPath>();
  path->entry = entry;
  path->frames.assign(frames.begin(), frames.begin() + unwind(entry, frames));
  // Valgrind would complain of each slot that has since become an uninitialized variable.
  const bool is_worth_keeping = can_be_confirmed(path->frames) && !is_under_valgrind();
  describe(*path);
  if (is_worth_keeping) {
    path->is_cached = true;
    std::array<SavedWord, kSavedWordsPerFrame * kMaxFrames> words;
    path->words.assign(words.begin(), words.begin() + list_saved_words(entry, path->frames, words));
    if (bucket.size() == kMaxPathsPerBucket) bucket.pop_back();
    guess = *bucket.insert(bucket.begin(), path.get());
  }
  return path.get();
}

[[gnu::noinline]] Ref<const CallPath> correct_guess(EntryFrame entry, Ref<const CallPath>& guess) {
  Paths& bucket = singleton<Stacks>().paths[entry.hash(kBucketBits)];
  const auto path = std::ranges::find_if(bucket, [entry](const auto& each) { return each->leads_to(entry); });
  if (path == bucket.end()) return capture_anew(entry, bucket, guess);
  guess = *path;
  // Paths that are in use move towards the front.
  if (path != bucket.begin()) std::iter_swap(path - 1, path);
  return guess;
}

}  // namespace

std::vector<Address> CallPath::return_addresses() const {
  std::vector<Address> addresses(frames.size());
  std::ranges::transform(frames, addresses.begin(), &Frame::return_address);
  return addresses;
}

Ref<const CallPath> capture_path(EntryFrame entry) {
  auto& stacks = singleton<Stacks>();
  Ref<const CallPath>& guess = stacks.guesses[(entry.hash(kGuessBits) + latest_stack) % stacks.guesses.size()];
  Ref<const CallPath> path = guess && guess->leads_to(entry) ? guess : correct_guess(entry, guess);
  latest_stack = path->stack;
  return path;
}

PinnedAddress pin_return_address(Address address) {
  return segment_of(address).pin(address);
}

StackId intern_stack(std::span<const PinnedAddress> addresses) {
  auto& stacks = singleton<Stacks>();
  const auto known = stacks.ids.find({addresses.data(), addresses.size()});
  if (known != stacks.ids.end()) return known->second;
  const auto id = static_cast<StackId>(stacks.by_id.size());
  stacks.ids.emplace(stacks.by_id.emplace_back(addresses.begin(), addresses.end()), id);
  return id;
}

std::span<const PinnedAddress> pinned_addresses(StackId stack) {
  return singleton<Stacks>().by_id[stack];
}

}  // namespace strictmpi
