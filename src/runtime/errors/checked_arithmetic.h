// Arithmetic on the program's sizes and displacements, which refuses the call if a result overflows.
#pragma once

#include "runtime/base/types.h"

namespace strictmpi {

[[noreturn]] STRICTMPI_RARE void refuse_overflow(Count left, const char* operation, Count right);

inline Count checked_add(Count left, Count right) {
  Count result = 0;
  if (__builtin_add_overflow(left, right, &result)) refuse_overflow(left, "+", right);
  return result;
}

inline Count checked_subtract(Count left, Count right) {
  Count result = 0;
  if (__builtin_sub_overflow(left, right, &result)) refuse_overflow(left, "-", right);
  return result;
}

inline Count checked_multiply(Count left, Count right) {
  Count result = 0;
  if (__builtin_mul_overflow(left, right, &result)) refuse_overflow(left, "*", right);
  return result;
}

// The offsets from `begin` up to, but not including, `end`.
struct Interval {
  Count begin = 0;
  Count end = 0;

  bool operator==(const Interval&) const = default;

  Count length() const { return checked_subtract(end, begin); }
  Interval shifted(Count offset) const { return {checked_add(begin, offset), checked_add(end, offset)}; }
  // Returns the range that `copies` of the interval cover, each `stride` after the last. `copies` must be at least one.
  Interval repeated(Count copies, Count stride) const {
    const Count distance = checked_multiply(copies - 1, stride);
    return distance < 0 ? Interval{checked_add(begin, distance), end} : Interval{begin, checked_add(end, distance)};
  }
};

}  // namespace strictmpi
