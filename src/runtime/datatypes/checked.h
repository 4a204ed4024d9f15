#pragma once

#include "runtime/base/types.h"

namespace strictmpi {

// Arithmetic on the program's sizes and displacements, which refuses the call if the result does not fit.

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

// The offsets from `begin` up to `end`.
struct Interval {
  Count begin = 0;
  Count end = 0;

  Count length() const { return checked_subtract(end, begin); }
  Interval shifted(Count offset) const { return {checked_add(begin, offset), checked_add(end, offset)}; }
  // What `copies` of it cover, each `stride` after the last. There is at least one.
  Interval repeated(Count copies, Count stride) const {
    const Count travel = checked_multiply(copies - 1, stride);
    return travel < 0 ? Interval{checked_add(begin, travel), end} : Interval{begin, checked_add(end, travel)};
  }
};

}  // namespace strictmpi
