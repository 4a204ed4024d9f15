// Tests the values and the rounding of the 16-bit floating-point formats.

#include "runtime/datatypes/short_floats.h"

#include <gtest/gtest.h>

#include <bit>

namespace strictmpi {
namespace {

template <class Short>
Short with_bits(int bits) {
  return std::bit_cast<Short>(static_cast<std::uint16_t>(bits));
}

template <class Short>
void expect_rounding_to_nearest_even() {
  for (int bits = 0; std::isfinite(with_bits<Short>(bits + 1)); ++bits) {
    const double lower = with_bits<Short>(bits);
    const double upper = with_bits<Short>(bits + 1);
    const double middle = (lower + upper) / 2;
    ASSERT_EQ(Short(-lower), -lower);
    ASSERT_EQ(Short(std::nextafter(middle, lower)), lower);
    ASSERT_EQ(Short(middle), bits % 2 == 0 ? lower : upper);
    ASSERT_EQ(Short(std::nextafter(middle, upper)), upper);
  }
}

TEST(ShortFloat, RoundsToTheNearestAndTiesToEven) {
  expect_rounding_to_nearest_even<Half>();
  expect_rounding_to_nearest_even<Bfloat>();
}

TEST(ShortFloat, HasTheValuesOfIeeeFormats) {
  EXPECT_EQ(with_bits<Half>(0x3c00), 1.0);
  EXPECT_EQ(with_bits<Half>(0x7bff), 65504.0);
  EXPECT_EQ(with_bits<Half>(1), std::ldexp(1, -24));
  EXPECT_EQ(with_bits<Bfloat>(0xc020), -2.5);
  EXPECT_TRUE(std::isinf(Half(65520.0)));
  EXPECT_TRUE(std::isnan(Half(NAN)));
}

}  // namespace
}  // namespace strictmpi
