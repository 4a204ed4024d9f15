// Counts what the checks have had to leave out, because a cap was hit or information is missing. The counts go into the
// report, so that a silent run is not mistaken for a complete one. errmsgs/unchecked.toml has the kinds and their text.
#pragma once

#include <array>
#include <atomic>
#include <span>

#include "generated/unchecked_kinds.h"
#include "runtime/base/types.h"

namespace strictmpi {

struct UncheckedEntry {
  const char* id;
  const char* text;
  // Whether a cap was hit, as opposed to information being missing.
  bool is_limit;
};

// In the order of the enumerators of Unchecked.
std::span<const UncheckedEntry> unchecked_catalogue();

// The occurrences that have not been sent to the monitor yet.
inline constinit std::array<std::atomic<Count>, kUncheckedKinds> unchecked_counts{};

// Any thread may call this function, with or without the library's lock.
inline void note_unchecked(Unchecked kind, Count times = 1) {
  unchecked_counts[static_cast<std::size_t>(kind)].fetch_add(times, std::memory_order_relaxed);
}

}  // namespace strictmpi
