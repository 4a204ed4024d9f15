#include "runtime/calls/stack.h"

#include <absl/container/flat_hash_map.h>

#include <array>
#include <optional>
#include <vector>

#include "runtime/base/immortal.h"
#include "runtime/base/valgrind.h"

namespace strictmpi {
namespace {

constexpr std::size_t kMaxFrames = 32;
constexpr int kBucketBits = 10;
constexpr std::size_t kMaxPathsPerBucket = 32;

using Paths = std::vector<Ref<const CallPath>>;

struct Stacks {
  std::vector<std::vector<PinnedAddress>> by_id{1};
  absl::flat_hash_map<std::vector<PinnedAddress>, StackId> ids{{std::vector<PinnedAddress>(), 0}};
  // By a hash of the entry frame, newest first. A collision only costs another unwind.
  std::array<Paths, 1 << kBucketBits> paths;
};

bool is_current(const CallPath& path) {
  return still_stand(path.frames) && (!path.modules_unloaded || path.modules_unloaded == modules_unloaded());
}

StackId intern(const std::vector<Frame>& frames) {
  std::vector<PinnedAddress> pinned;
  std::ranges::transform(frames, std::back_inserter(pinned), pin, &Frame::return_address);
  return intern_stack(std::move(pinned));
}

STRICTMPI_RARE Ref<const CallPath> capture_anew(EntryFrame entry, Paths& bucket) {
  std::array<Frame, kMaxFrames> frames;
  const auto path = make_ref<CallPath>();
  path->entry = entry;
  path->frames.assign(frames.begin(), frames.begin() + unwind(entry, frames));
  path->stack = intern(path->frames);
  // Valgrind would complain of each slot that has since become an uninitialized variable.
  if (can_be_confirmed(path->frames) && !is_under_valgrind()) {
    if (std::ranges::any_of(path->frames, can_be_unloaded, &Frame::return_address)) {
      path->modules_unloaded = modules_unloaded();
    }
    if (bucket.size() == kMaxPathsPerBucket) bucket.pop_back();
    bucket.insert(bucket.begin(), path.get());
  }
  return path.get();
}

}  // namespace

Ref<const CallPath> capture_path(EntryFrame entry) {
  Paths& bucket = immortal<Stacks>().paths[entry.hash(kBucketBits)];
  for (const Ref<const CallPath>& path : bucket) {
    if (path->entry == entry && is_current(*path)) return path;
  }
  return capture_anew(entry, bucket);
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
