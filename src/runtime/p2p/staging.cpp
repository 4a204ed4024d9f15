#include "runtime/p2p/staging.h"

#include <map>

#include "runtime/base/no_destructor.h"
#include "runtime/p2p/staging_policy.h"
#include "runtime/state/job.h"

namespace strictmpi {
namespace {

constexpr Count kPageBytes = 4096;
// More would leave the processor's cache, and then a second copy costs more than it saves.
constexpr Count kAreaBytes = (4 << 20) + 16 * kPageBytes;

struct Staging {
  // The area's pages are costly at first touch, which a rank that sends little would not earn back.
  StagingPolicy policy{4 * kAreaBytes};
  // This rank's own area, or zero.
  Count area = 0;
  Count touched_bytes = 0;
  // The end of each block of the area that is in use, by its start. Both are multiples of a page.
  std::map<Count, Count> blocks;
  // The areas that are mapped, of any rank.
  std::map<Count, Mapping> mappings;
};

// Throws std::bad_alloc.
std::byte* map_area(Count area) {
  Mapping& mapping = singleton<Staging>().mappings[area];
  if (!mapping) mapping = job_memory().map(area, kAreaBytes);
  return mapping.get();
}

// Returns the start of the first gap between blocks that has the room, or else the end of the last block.
Count first_fit(Count bytes) {
  Count start = 0;
  for (const auto& [next, end] : singleton<Staging>().blocks) {
    if (next - start >= bytes) break;
    start = end;
  }
  return start;
}

}  // namespace

StagedData stage(Address source, Count bytes, absl::FunctionRef<void(std::byte* room)> fill) {
  auto& staging = singleton<Staging>();
  // A copy is fastest if both ends are aligned alike, and slow on some processors if their low address bits are close.
  const Count padding = (source + kPageBytes / 2) % kPageBytes;
  const Count length = round_up(padding + bytes, kPageBytes);
  const Count start = first_fit(length);
  if (start + length > kAreaBytes || staging.policy.skips(bytes)) return {};
  std::byte* room = nullptr;
  try {
    if (staging.area == 0) staging.area = job_memory().allot(kAreaBytes);
    room = map_area(staging.area) + start + padding;
    staging.blocks.emplace(start, start + length);
  } catch (const std::bad_alloc&) {
    staging.policy.give_up();
    return {};
  }

  const RealClock::time_point began = RealClock::now();
  fill(room);
  if (start + length <= staging.touched_bytes) staging.policy.note_copy(bytes, RealClock::now() - began);
  staging.touched_bytes = std::max(staging.touched_bytes, start + length);
  return {staging.area, start + padding};
}

void unstage(StagedData data) {
  singleton<Staging>().blocks.erase(data.offset - data.offset % kPageBytes);
}

void discard_staging_area() {
  auto& staging = singleton<Staging>();
  if (staging.blocks.empty() && std::exchange(staging.touched_bytes, 0) > 0)
    job_memory().discard(staging.area, kAreaBytes);
}

const std::byte* find_staged(StagedData data) {
  try {
    return data ? map_area(data.area) + data.offset : nullptr;
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

}  // namespace strictmpi
