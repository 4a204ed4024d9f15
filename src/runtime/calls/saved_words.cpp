#include "runtime/calls/saved_words.h"

#include <algorithm>

extern "C" void* __libc_stack_end;  // NOLINT(bugprone-reserved-identifier): glibc's name

namespace strictmpi {

bool is_first_frame_of_process(const Frame& frame) {
  constexpr Count kStartingFrameBytes = 64;
  const Count depth = address_of(__libc_stack_end) - frame.stack_pointer;
  return depth <= kStartingFrameBytes && depth >= -kStartingFrameBytes;
}

std::size_t list_saved_words(EntryFrame entry, std::span<const Frame> frames, std::span<SavedWord> words) {
  // The two frames that start the process follow from the one above them.
  constexpr std::size_t kStartingFrames = 2;
  if (frames.size() > kStartingFrames && is_first_frame_of_process(frames.back()))
    frames = frames.first(frames.size() - kStartingFrames);
  std::size_t count = 0;
  for (const Frame& frame : frames) {
    const bool is_in_entry = &frame == frames.data() && frame.return_address == entry.return_address;
    if (!is_in_entry) words[count++] = {frame.slot, read_slot(frame.slot)};
    if (frame.frame_pointer_slot != 0) words[count++] = {frame.frame_pointer_slot, frame.frame_pointer};
  }
  return count;
}

bool can_be_confirmed(std::span<const Frame> frames) {
  return std::ranges::count(frames, 0, &Frame::slot) == 0;
}

}  // namespace strictmpi
