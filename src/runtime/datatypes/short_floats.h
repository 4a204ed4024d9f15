// Software implementations of the 16-bit floating-point formats (IEEE half precision and bfloat16), for reductions.
#pragma once

#include <cmath>
#include <cstdint>

namespace strictmpi {

// An IEEE floating-point number of 16 bits. Arithmetic is done in double, which holds each sum and product exactly
// enough that rounding it once more gives the correctly rounded result.
template <int kFractionBits>
class ShortFloat {
 public:
  ShortFloat() = default;
  ShortFloat(double value) : bits_((std::signbit(value) ? kSign : 0) | bits_of_magnitude(std::abs(value))) {}

  operator double() const {
    const int exponent = (bits_ & kInfinity) >> kFractionBits;
    const int fraction = bits_ & (kImplicitOne - 1);
    double magnitude = std::ldexp(exponent == 0 ? 2 * fraction : kImplicitOne + fraction, exponent - kScale);
    if ((bits_ & kInfinity) == kInfinity) magnitude = fraction == 0 ? INFINITY : NAN;
    return (bits_ & kSign) != 0 ? -magnitude : magnitude;
  }

 private:
  static constexpr int kSign = 0x8000;
  static constexpr int kImplicitOne = 1 << kFractionBits;
  static constexpr int kInfinity = kSign - kImplicitOne;
  static constexpr int kBias = kInfinity >> (kFractionBits + 1);
  // The exponent field minus kScale is the exponent of the fraction's last bit.
  static constexpr int kScale = kBias + kFractionBits;

  static int bits_of_magnitude(double magnitude) {
    if (std::isnan(magnitude)) return kInfinity | kImplicitOne / 2;
    if (magnitude >= std::ldexp(2, kBias)) return kInfinity;
    const int exponent = magnitude < std::ldexp(1, 1 - kBias) ? 1 : std::ilogb(magnitude) + kBias;
    // The implicit one, and any carry of the rounding, add to the exponent field.
    return ((exponent - 1) << kFractionBits) + static_cast<int>(std::rint(std::ldexp(magnitude, kScale - exponent)));
  }

  std::uint16_t bits_;
};

using Half = ShortFloat<10>;
using Bfloat = ShortFloat<7>;

}  // namespace strictmpi
