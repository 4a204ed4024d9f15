// Tests the predefined reduction operations on single elements.

#include "runtime/reductions/kernels.h"

#include <gtest/gtest.h>

#include <climits>
#include <complex>
#include <cstring>

#include "runtime/datatypes/datatype.h"

namespace strictmpi {
namespace {

using enum Builtin;

// Reduces one element. The operands lie at odd addresses, since the program's data can have any alignment.
template <class T>
T reduced(Builtin op, const char* type_name, T in, T inout) {
  alignas(T) std::array<std::byte, 2 * sizeof(T) + 1> bytes{};
  std::memcpy(&bytes[1], &in, sizeof in);
  std::memcpy(&bytes[1 + sizeof in], &inout, sizeof inout);
  reduce_elements(op, Operand::laid_out(*named_datatype(type_name).layout), &bytes[1], &bytes[1 + sizeof in], 1);
  std::memcpy(static_cast<void*>(&inout), &bytes[1 + sizeof in], sizeof inout);
  return inout;
}

TEST(Kernels, ComputeOnIntegers) {
  EXPECT_EQ(reduced(kSum, "MPI_INT", -7, 3), -4);
  EXPECT_EQ(reduced(kSum, "MPI_INT", INT_MAX, 1), INT_MIN);
  EXPECT_EQ(reduced<short>(kProd, "MPI_SHORT", -7, 3), -21);
  EXPECT_EQ(reduced(kMin, "MPI_LONG", -7L, 3L), -7);
  EXPECT_EQ(reduced(kMax, "MPI_UNSIGNED", UINT_MAX, 3U), UINT_MAX);
  EXPECT_EQ(reduced(kLand, "MPI_INT", 4, 2), 1);
  EXPECT_EQ(reduced(kLor, "MPI_INT", 0, 2), 1);
  EXPECT_EQ(reduced(kLxor, "MPI_INT", 4, 2), 0);
  EXPECT_EQ(reduced(kBand, "MPI_INT", 6, 3), 2);
  EXPECT_EQ(reduced(kBor, "MPI_INT", 6, 3), 7);
  EXPECT_EQ(reduced(kBxor, "MPI_INT", 6, 3), 5);
}

TEST(Kernels, ComputeOnRealsAndComplexNumbers) {
  using Complex = std::complex<double>;
  EXPECT_EQ(reduced(kSum, "MPI_LONG_DOUBLE", 0.5L, 0.25L), 0.75L);
  EXPECT_EQ(reduced(kMin, "MPI_FLOAT", 0.5F, -0.25F), -0.25F);
  EXPECT_EQ(reduced(kSum, "MPI_C_DOUBLE_COMPLEX", Complex(1, 2), Complex(3, 4)), Complex(4, 6));
  EXPECT_EQ(reduced(kProd, "MPI_C_DOUBLE_COMPLEX", Complex(1, 2), Complex(3, 4)), Complex(-5, 10));
}

TEST(Kernels, LocateAnExtremeAndPreferTheLowerIndex) {
  struct Located {
    short value;
    int index;
  };
  EXPECT_EQ(reduced<Located>(kMaxloc, "MPI_SHORT_INT", {5, 9}, {4, 1}).index, 9);
  EXPECT_EQ(reduced<Located>(kMinloc, "MPI_SHORT_INT", {5, 9}, {4, 1}).index, 1);
  EXPECT_EQ(reduced<Located>(kMaxloc, "MPI_SHORT_INT", {5, 2}, {5, 7}).index, 2);
  EXPECT_EQ(reduced<Located>(kMinloc, "MPI_SHORT_INT", {5, 7}, {5, 2}).index, 2);
}

}  // namespace
}  // namespace strictmpi
