#include "runtime/collectives/input_copy.h"

#include <algorithm>

#include "runtime/p2p/protocol.h"

namespace strictmpi {
namespace {

// The limit counts the gaps in the data too. If there are many parts, each may have as much as an eager message.
constexpr Count kLargestInputCopy = 64 << 10;
constexpr Count kKeptAlignment = 64;

}  // namespace

Count InputCopy::make_room(std::span<const Buffer> originals) {
  std::optional<Interval> bounds;
  for (const Buffer& part : originals) {
    if (part.bytes() == 0) continue;
    const Interval data = part.layout->data(part.count).shifted(part.address);
    bounds = bounds ? Interval{std::min(bounds->begin, data.begin), std::max(bounds->end, data.end)} : data;
  }
  if (!bounds || bounds->length() > std::max(kLargestInputCopy, std::ssize(originals) * kEagerBytes)) return 0;
  originals_.assign(originals.begin(), originals.end());
  memory_ = allocate(bounds->length() + kKeptAlignment);
  const Count distance = address_of(memory_.get()) - bounds->begin;
  return distance_ = distance + (-distance & (kKeptAlignment - 1));
}

Buffer InputCopy::operator()(const Buffer& original) {
  Buffer copy = original;
  copy.address += make_room({&original, 1});
  return copy;
}

Buffers InputCopy::operator()(const Buffers& originals) {
  Buffers copies = originals;
  const Count distance = make_room(originals.by_rank);
  for (Buffer& part : copies.by_rank) part.address += distance;
  return copies;
}

[[gnu::noinline]] void InputCopy::take() const {
  for (const Buffer& part : originals_) {
    if (part.bytes() > 0) copy(part, {part.address + distance_, part.count, part.layout});
  }
}

}  // namespace strictmpi
