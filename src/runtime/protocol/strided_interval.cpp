#include "runtime/protocol/strided_interval.h"

#include <algorithm>

namespace strictmpi {
namespace {

// Returns the index of a run. The index is beyond the last run if no run ends after the address.
Count first_run_ending_after(const StridedInterval& interval, Address address) {
  if (address < interval.begin + interval.width) return 0;
  return interval.runs == 1 ? 1 : (address - interval.begin - interval.width) / interval.stride + 1;
}

}  // namespace

bool StridedInterval::covers(const StridedInterval& other) const {
  if (other.begin < begin || other.end() > end()) return false;
  if (runs == 1) return true;
  return other.stride % stride == 0 && (other.begin - begin) % stride + other.width <= width;
}

void IntervalMaker::add(Interval run) {
  if (interval_.width > 0 && interval_.try_to_append(run)) return;
  finish();
  interval_ = StridedInterval::of(run);
}

void IntervalMaker::add(Interval first, Count stride, Count count) {
  for (Count added = 1; added <= count; ++added) {
    const Interval run = first.shifted((added - 1) * stride);
    add(run);
    if (interval_.runs > 1 && interval_.stride == stride && interval_.width == run.length()) {
      interval_.runs += count - added;
      return;
    }
  }
}

void IntervalMaker::finish() {
  if (interval_.width > 0) take_(std::exchange(interval_, {}));
}

bool StridedInterval::try_to_append(Interval run) {
  if (runs == 1 && run.begin == end()) {
    width += run.length();
    return true;
  }
  const bool is_in_step = runs == 1 ? run.begin > end() : run.begin == this->run(runs).begin;
  if (!is_in_step || run.length() != width) return false;
  if (runs++ == 1) stride = run.begin - begin;
  return true;
}

std::optional<Interval> first_common(const StridedInterval& one, const StridedInterval& other) {
  Count index = first_run_ending_after(one, other.begin);
  while (index < one.runs) {
    const Interval run = one.run(index);
    const Count other_index = first_run_ending_after(other, run.begin);
    if (other_index >= other.runs) break;
    const Interval other_run = other.run(other_index);
    if (other_run.begin < run.end)
      return Interval{std::max(run.begin, other_run.begin), std::min(run.end, other_run.end)};
    index = first_run_ending_after(one, other_run.begin);
  }
  return std::nullopt;
}

}  // namespace strictmpi
