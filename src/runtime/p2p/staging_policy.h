// Decides which messages are staged (staging.h). On some processors, writing to memory that another core has read is
// slower than the kernel's whole copy. So a slow copy pauses staging, and each further one doubles the pause.
#pragma once

#include <algorithm>
#include <chrono>
#include <limits>

#include "runtime/base/types.h"

namespace strictmpi {

class StagingPolicy {
 public:
  explicit StagingPolicy(Count first_bytes_to_skip) : bytes_to_skip_(first_bytes_to_skip) {}

  // Counts the message towards the pause, if there is one.
  bool skips(Count bytes) {
    if (bytes_to_skip_ <= 0) return false;
    bytes_to_skip_ -= bytes;
    return true;
  }

  void note_copy(Count bytes, std::chrono::nanoseconds time) {
    const bool is_slow = time > kSystemCall + std::chrono::nanoseconds(bytes / kFewestBytesPerNanosecond);
    messages_in_pause_ = is_slow ? std::min(2 * messages_in_pause_ + 1, kLongestPause) : 0;
    bytes_to_skip_ = messages_in_pause_ * bytes;
  }

  void give_up() { bytes_to_skip_ = std::numeric_limits<Count>::max(); }

 private:
  // On a Zen 5, staging pays from about 20 bytes a nanosecond. The limit is lower, since load on the machine slows the
  // kernel's copy too.
  static constexpr Count kFewestBytesPerNanosecond = 12;
  static constexpr std::chrono::microseconds kSystemCall{1};
  static constexpr Count kLongestPause = 1023;

  Count bytes_to_skip_;
  Count messages_in_pause_ = 0;
};

}  // namespace strictmpi
