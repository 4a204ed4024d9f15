// Shortens the stacks of recursive programs. A recursion can reach one MPI call through millions of stacks, which
// differ only in their recursive calls. Leaving those calls out lets one cached path stand for all such stacks.
#pragma once

#include <vector>

#include "runtime/calls/saved_words.h"

namespace strictmpi {

// A frame that is confirmed by any of several return addresses, all of which leave the next frame in the same place.
struct LooseFrame {
  Frame frame;
  std::vector<Address> return_addresses;
};

bool frames_unchanged(std::span<const LooseFrame> frames);

// The recursive calls that have been seen above one call site.
class RecursiveCalls {
 public:
  struct ShortenedStack {
    // The frames up to and including the innermost recursive call.
    std::vector<Frame> inner_frames;
    std::vector<LooseFrame> other_frames;
    // The return addresses of the inner frames, and of the frames outside the recursion.
    std::vector<Address> return_addresses;
  };

  // Also records the recursive calls that `frames` contain.
  ShortenedStack shorten(std::span<const Frame> frames);

 private:
  struct Call {
    Address return_address;
    Count frame_bytes;
    bool has_frame_pointer;

    friend bool operator==(const Call&, const Call&) = default;
  };

  static Call call_at(std::span<const Frame> frames, std::size_t index);
  void learn_from(std::span<const Frame> frames);
  bool contains(const Frame& frame) const;
  LooseFrame loosen(std::span<const Frame> frames, std::size_t index) const;

  std::vector<Call> calls_;
};

}  // namespace strictmpi
