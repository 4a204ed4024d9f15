#include "runtime/calls/stack.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "runtime/base/immortal.h"
#include "runtime/base/valgrind.h"

namespace strictmpi {
namespace {

constexpr std::size_t kMaxFrames = 32;
constexpr int kBucketBits = 11;
constexpr int kGuessBits = 13;
constexpr std::size_t kMaxPathsPerBucket = 32;

using Paths = std::vector<Ref<const CallPath>>;

struct KnownCode {
  PinnedAddress pinned;
  bool can_be_unloaded;
};

struct Stacks : MadeAtLoad {
  absl::flat_hash_map<Address, KnownCode> code;
  std::uint64_t code_known_as_of = 0;
  std::vector<std::vector<PinnedAddress>> by_id{1};
  absl::flat_hash_map<std::vector<PinnedAddress>, StackId> ids{{std::vector<PinnedAddress>(), 0}};
  // By a hash of the entry frame, the likeliest first. A collision only costs another unwind.
  std::array<Paths, 1 << kBucketBits> paths;
  // A library's wrapper is reached in many ways, but a program repeats itself. These are by the entry frame and the
  // stack of the call before.
  std::array<Ref<const CallPath>, 1 << kGuessBits> guesses;
  StackId last = 0;
};

bool leads_to(const CallPath& path, EntryFrame entry) {
  return path.entry == entry && still_stand(path.frames) &&
         (!path.modules_unloaded || path.modules_unloaded == modules_unloaded());
}

void describe(CallPath& path) {
  auto& stacks = immortal<Stacks>();
  const std::uint64_t unloaded = modules_unloaded();
  if (std::exchange(stacks.code_known_as_of, unloaded) != unloaded) stacks.code.clear();
  std::vector<PinnedAddress> pinned;
  pinned.reserve(path.frames.size());
  for (const Frame& frame : path.frames) {
    const auto [known, is_new] = stacks.code.try_emplace(frame.return_address);
    if (is_new) known->second = {pin(frame.return_address), can_be_unloaded(frame.return_address)};
    pinned.push_back(known->second.pinned);
    if (known->second.can_be_unloaded) path.modules_unloaded = unloaded;
  }
  path.stack = intern_stack(std::move(pinned));
}

STRICTMPI_RARE Ref<const CallPath> capture_anew(EntryFrame entry, Paths& bucket, Ref<const CallPath>& guess) {
  std::array<Frame, kMaxFrames> frames;
  const auto path = make_ref<CallPath>();
  path->entry = entry;
  path->frames.assign(frames.begin(), frames.begin() + unwind(entry, frames));
  describe(*path);
  // Valgrind would complain of each slot that has since become an uninitialized variable.
  if (can_be_confirmed(path->frames) && !is_under_valgrind()) {
    if (bucket.size() == kMaxPathsPerBucket) bucket.pop_back();
    guess = *bucket.insert(bucket.begin(), path.get());
  }
  return path.get();
}

[[gnu::noinline]] Ref<const CallPath> correct_guess(EntryFrame entry, Ref<const CallPath>& guess) {
  Paths& bucket = immortal<Stacks>().paths[entry.hash(kBucketBits)];
  const auto path = std::ranges::find_if(bucket, [entry](const auto& each) { return leads_to(*each, entry); });
  if (path == bucket.end()) return capture_anew(entry, bucket, guess);
  guess = *path;
  // Those in use drift to the front.
  if (path != bucket.begin()) std::iter_swap(path - 1, path);
  return guess;
}

}  // namespace

Ref<const CallPath> capture_path(EntryFrame entry) {
  auto& stacks = immortal<Stacks>();
  Ref<const CallPath>& guess = stacks.guesses[(entry.hash(kGuessBits) + stacks.last) % stacks.guesses.size()];
  Ref<const CallPath> path = guess && leads_to(*guess, entry) ? guess : correct_guess(entry, guess);
  stacks.last = path->stack;
  return path;
}

StackId intern_stack(std::vector<PinnedAddress> addresses) {
  auto& stacks = immortal<Stacks>();
  auto [position, is_new] = stacks.ids.try_emplace(addresses, static_cast<StackId>(stacks.by_id.size()));
  if (is_new) stacks.by_id.push_back(std::move(addresses));
  return position->second;
}

std::span<const PinnedAddress> pinned_addresses(StackId stack) {
  return immortal<Stacks>().by_id[stack];
}

}  // namespace strictmpi
