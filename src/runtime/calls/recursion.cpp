#include "runtime/calls/recursion.h"

#include <algorithm>

namespace strictmpi {
namespace {

// Frames with variable-length arrays can have any number of sizes.
constexpr std::size_t kMostRecursiveCalls = 64;

}  // namespace

[[gnu::noinline]] bool frames_unchanged(std::span<const LooseFrame> frames) {
  return std::ranges::all_of(frames, [](const LooseFrame& loose) {
    const Frame& frame = loose.frame;
    if (std::ranges::count(loose.return_addresses, read_return_address(frame.slot)) == 0) return false;
    return frame.frame_pointer_slot == 0 || read_slot(frame.frame_pointer_slot) == frame.frame_pointer;
  });
}

RecursiveCalls::Call RecursiveCalls::call_at(std::span<const Frame> frames, std::size_t index) {
  const Frame& frame = frames[index];
  const Count bytes = index + 1 < frames.size() ? frames[index + 1].slot - frame.slot : 0;
  return {frame.return_address, bytes, frame.frame_pointer_slot != 0};
}

void RecursiveCalls::learn_from(std::span<const Frame> frames) {
  for (std::size_t index = 0; index + 1 < frames.size() && calls_.size() < kMostRecursiveCalls; ++index) {
    const Call call = call_at(frames, index);
    const bool recurs = std::ranges::count(frames, call.return_address, &Frame::return_address) > 1;
    if (recurs && std::ranges::count(calls_, call) == 0) calls_.push_back(call);
  }
}

bool RecursiveCalls::contains(const Frame& frame) const {
  return std::ranges::count(calls_, frame.return_address, &Call::return_address) > 0;
}

LooseFrame RecursiveCalls::loosen(std::span<const Frame> frames, std::size_t index) const {
  const Call own = call_at(frames, index);
  const bool is_last = index + 1 == frames.size();
  LooseFrame loose{frames[index], {own.return_address}};
  for (const Call& other : calls_) {
    const bool is_alike = other.frame_bytes == own.frame_bytes && other.has_frame_pointer == own.has_frame_pointer;
    if ((is_alike || is_last) && other != own) loose.return_addresses.push_back(other.return_address);
  }
  return loose;
}

RecursiveCalls::ShortenedStack RecursiveCalls::shorten(std::span<const Frame> frames) {
  learn_from(frames);
  ShortenedStack stack;
  bool is_inner = true;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const Frame& frame = frames[index];
    const bool is_left_out = !is_inner && contains(frame);
    if (!is_left_out) stack.return_addresses.push_back(frame.return_address);
    if (is_inner) {
      stack.inner_frames.push_back(frame);
    } else {
      stack.other_frames.push_back(is_left_out ? loosen(frames, index) : LooseFrame{frame, {frame.return_address}});
    }
    is_inner &= !contains(frame);
  }
  return stack;
}

}  // namespace strictmpi
