// Tests the external32 representation against known encodings.

#include "runtime/datatypes/external32.h"

#include <gtest/gtest.h>

#include "runtime/datatypes/datatype.h"

namespace strictmpi {
namespace {

using Encoded = std::vector<std::uint8_t>;

template <class T>
void expect_encoding(const char* type_name, T value, const Encoded& expected) {
  const LayoutRef layout = named_datatype(type_name).layout;
  Encoded encoded(external32_size(*layout, 1));
  EXPECT_EQ(pack_external32({address_of(&value), 1, layout}, address_of(encoded.data()), 0), std::ssize(expected));
  EXPECT_EQ(encoded, expected) << type_name;

  T decoded{};
  unpack_external32({address_of(&decoded), 1, layout}, address_of(encoded.data()), 0);
  EXPECT_EQ(decoded, value) << type_name;
}

TEST(External32, IsBigEndian) {
  expect_encoding("MPI_INT", 0x01020304, {1, 2, 3, 4});
  expect_encoding("MPI_DOUBLE", -2.0, {0xc0, 0, 0, 0, 0, 0, 0, 0});
  expect_encoding("MPI_C_COMPLEX", std::array{1.0F, 2.0F}, {0x3f, 0x80, 0, 0, 0x40, 0, 0, 0});
}

TEST(External32, HasItsOwnSizes) {
  expect_encoding("MPI_LONG", -2L, {0xff, 0xff, 0xff, 0xfe});
  expect_encoding("MPI_UNSIGNED_LONG", 0xfffffffeUL, {0xff, 0xff, 0xff, 0xfe});
  expect_encoding("MPI_WCHAR", L'A', {0, 0x41});
  expect_encoding("MPI_LONG_DOUBLE", 1.5L, {0x3f, 0xff, 0x80, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
}

TEST(External32, TakesAnyLogicalButZeroForTrue) {
  const LayoutRef layout = named_datatype("MPI_LOGICAL").layout;
  const Encoded encoded = {0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0, 0x40, 0, 0, 0};
  std::array decoded{7, 7, 7};
  unpack_external32({address_of(&decoded), 3, layout}, address_of(encoded.data()), 0);
  EXPECT_EQ(decoded, (std::array{1, 0, 1}));
}

}  // namespace
}  // namespace strictmpi
