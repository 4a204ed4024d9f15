// Finds bytes that a type map covers twice, which the standard forbids in a buffer that is written.
#pragma once

#include <optional>

#include "runtime/datatypes/layout.h"

namespace strictmpi {

inline constexpr Count kMaxOverlapRuns = 1 << 20;
// Returns an offset that `count` elements cover twice. An interleaved layout is searched only as far as its first
// kMaxOverlapRuns runs, so that the answer is quick; any overlap that is returned is real.
std::optional<Count> find_overlap(const Layout& layout, Count count);

// Returns about the first kMaxOverlapRuns runs of `count` elements, or all if there are fewer, sorted by offset.
std::vector<Interval> sorted_leading_runs(const Layout& layout, Count count);

}  // namespace strictmpi
