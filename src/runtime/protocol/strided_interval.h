// A compact description of regularly spaced memory, such as a column of a matrix. Overlaps are computed without listing
// the runs.
#pragma once

#include <absl/functional/function_ref.h>

#include <optional>

#include "runtime/errors/checked_arithmetic.h"

namespace strictmpi {

// `runs` contiguous runs of `width` bytes each, `stride` bytes apart. The stride is greater than the width.
struct StridedInterval {
  static StridedInterval of(Interval run) { return {run.begin, run.end - run.begin}; }

  Address end() const { return begin + (runs - 1) * stride + width; }
  Interval run(Count index) const { return {begin + index * stride, begin + index * stride + width}; }
  // May return a false negative if the two intervals have different strides.
  bool covers(const StridedInterval& other) const;

  // Adds a run that continues the only one, or that is the next at the stride.
  bool try_to_append(Interval run);

  friend bool operator==(const StridedInterval&, const StridedInterval&) = default;

  Address begin = 0;
  Count width = 0;
  // The stride is zero if there is only one run.
  Count stride = 0;
  Count runs = 1;
};

// Calls `take` with the interval, or with each of its runs if it has only a few. Any two runs have a stride, and an
// IntervalIndex is slow when each interval has a different one.
void for_each_regular_part(const StridedInterval& interval, auto take) {
  constexpr Count kFewestRegularRuns = 4;
  if (interval.runs == 1 || interval.runs >= kFewestRegularRuns) return take(interval);
  for (Count index = 0; index < interval.runs; ++index) take(StridedInterval::of(interval.run(index)));
}

// Joins a sequence of runs into as few strided intervals as their order allows.
class IntervalMaker {
 public:
  explicit IntervalMaker(absl::FunctionRef<void(const StridedInterval&)> take) : take_(take) {}

  void add(Interval run);
  // Adds `count` runs like `first`, each `stride` after the last.
  void add(Interval first, Count stride, Count count);
  void finish();

 private:
  absl::FunctionRef<void(const StridedInterval&)> take_;
  StridedInterval interval_;
};

// Returns the lowest run of bytes that both intervals cover, if any.
std::optional<Interval> first_common(const StridedInterval& one, const StridedInterval& other);

}  // namespace strictmpi
