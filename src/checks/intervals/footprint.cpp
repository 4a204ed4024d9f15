#include "checks/intervals/footprint.h"

#include "runtime/base/hash_tables.h"
#include "runtime/base/no_destructor.h"
#include "runtime/datatypes/overlap.h"
#include "runtime/datatypes/runs.h"

namespace strictmpi::checks {
namespace {

constexpr Count kMaxIntervals = 32;
constexpr Count kMaxRememberedRuns = 4 * kMaxOverlapRuns;
// The fixed memory cost of a cache entry, measured in runs.
constexpr Count kMemoWeight = 64;

using Shape = std::pair<const Layout*, Count>;
using Runs = std::vector<Interval>;

struct Memos {
  // The LayoutRef keeps the layout's address, which is part of the key, from being reused.
  HashMap<Shape, std::pair<LayoutRef, Runs>> runs;
  // Pairs of shapes, each with a distance at which the two are known not to overlap.
  HashSet<std::tuple<Shape, Shape, Count>> disjoint;
  Count weight = 0;
};

Shape shape_of(const Buffer& buffer) {
  return {buffer.layout.get(), buffer.count};
}

// Returns the buffer's runs, sorted, disjoint, and relative to the buffer's address.
const Runs& sorted_runs(const Buffer& buffer) {
  auto& memos = singleton<Memos>();
  auto [known, is_new] = memos.runs.try_emplace(shape_of(buffer), buffer.layout, Runs());
  Runs& merged = known->second.second;
  if (!is_new) return merged;

  for (const Interval run : sorted_leading_runs(*buffer.layout, buffer.count)) {
    if (merged.empty() || merged.back().end < run.begin) merged.push_back(run);
    merged.back().end = std::max(merged.back().end, run.end);
  }
  memos.weight += std::ssize(merged) + kMemoWeight;
  return merged;
}

std::optional<Address> byte_within(Interval memory, const Runs& runs, Address base) {
  const auto run = std::ranges::upper_bound(runs, memory.begin - base, {}, &Interval::end);
  if (run == runs.end() || base + run->begin >= memory.end) return std::nullopt;
  return std::max(base + run->begin, memory.begin);
}

std::optional<Address> shared_byte_of_scattered(const Buffer& one, const Buffer& other) {
  auto& memos = singleton<Memos>();
  const std::tuple pair(shape_of(one), shape_of(other), other.address - one.address);
  if (memos.disjoint.contains(pair)) return std::nullopt;
  const Runs& others = sorted_runs(other);
  for (const Interval run : sorted_runs(one)) {
    if (const auto byte = byte_within(run.shifted(one.address), others, other.address)) return byte;
  }
  memos.disjoint.insert(pair);
  memos.weight += kMemoWeight;
  return std::nullopt;
}

// Finds the repetition with the longest stride among the nested repetitions of a layout.
struct Repetition {
  Count copies = 1;
  Count stride = 0;

  void consider(Count other_copies, Count other_stride) {
    if (other_copies > 1 && std::abs(other_stride) > stride) *this = {other_copies, std::abs(other_stride)};
  }
};

StridedInterval interval_around(const Buffer& buffer) {
  Repetition longest;
  longest.consider(buffer.count, buffer.layout->extent());
  for (const Layout* layout = buffer.layout.get(); layout != nullptr;) {
    longest.consider(layout->repeats(), layout->stride());
    if (layout->block_list().size() != 1) break;
    const Layout::Block& block = layout->block_list().front();
    longest.consider(block.length, block.element->extent());
    layout = block.element.get();
  }
  const Interval hull = hull_of(buffer);
  const Count width = hull.length() - (longest.copies - 1) * longest.stride;
  return width < longest.stride ? StridedInterval{hull.begin, width, longest.stride, longest.copies}
                                : StridedInterval::of(hull);
}

}  // namespace

[[gnu::noinline]] void for_each_interval_with_gaps(const Buffer& buffer,
                                                   absl::FunctionRef<void(const StridedInterval&)> take) {
  const StridedInterval whole = interval_around(buffer);
  if (whole.runs > 1 || buffer.count * buffer.layout->elements() > kMaxIntervals) return take(whole);
  for_each_run(*buffer.layout, buffer.address, 0, buffer.bytes(), [&](Address start, Count bytes) {
    take({start, bytes});
  });
}

[[gnu::noinline]] std::optional<Address> shared_byte(const Buffer& one, const Buffer& other) {
  const Interval first = hull_of(one);
  const Interval second = hull_of(other);
  if (first.end <= second.begin || second.end <= first.begin) return std::nullopt;
  if (one.is_contiguous() && other.is_contiguous()) return std::max(first.begin, second.begin);

  if (singleton<Memos>().weight > kMaxRememberedRuns) singleton<Memos>() = {};
  if (one.is_contiguous()) return byte_within(first, sorted_runs(other), other.address);
  if (other.is_contiguous()) return byte_within(second, sorted_runs(one), one.address);
  return shared_byte_of_scattered(one, other);
}

Count bytes_within(const Buffer& buffer, Interval memory) {
  const Layout& layout = *buffer.layout;
  const Interval first = layout.data().shifted(buffer.address);
  Count whole_elements = 0;
  if (memory.begin <= first.begin && first.end <= memory.end) {
    const Count room = layout.extent() > 0 ? memory.end - first.end : first.begin - memory.begin;
    whole_elements = layout.extent() == 0 ? buffer.count : room / std::abs(layout.extent()) + 1;
  }
  if (whole_elements >= buffer.count) return buffer.bytes();

  Count bytes = whole_elements * layout.size();
  bool has_left = false;
  for_each_run(layout, buffer.address, bytes, layout.size(), [&](Address start, Count length) {
    const Count inside = has_left || start < memory.begin ? 0 : std::clamp<Count>(memory.end - start, 0, length);
    bytes += inside;
    has_left = inside < length;
  });
  return bytes;
}

std::vector<Buffer> joined_parts(std::span<const Buffer> parts) {
  std::vector<Buffer> joined;
  for (const Buffer& part : parts) {
    if (part.bytes() == 0) continue;
    Buffer* last = joined.empty() ? nullptr : &joined.back();
    if (last != nullptr && part.layout.get() == last->layout.get() &&
        part.address == last->slice(last->count, 1).address) {
      last->count = checked_add(last->count, part.count);
    } else {
      joined.push_back(part);
    }
  }
  return joined;
}

}  // namespace strictmpi::checks
