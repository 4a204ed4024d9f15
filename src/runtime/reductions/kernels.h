// The loops that apply the predefined reduction operations to arrays, at any alignment. Collectives and RMA accumulates
// share them.
#pragma once

#include <cstdint>

#include "runtime/datatypes/layout.h"

namespace strictmpi {

enum class Builtin : std::uint8_t {
  kSum,
  kProd,
  kMin,
  kMax,
  kLand,
  kLor,
  kLxor,
  kBand,
  kBor,
  kBxor,
  kMinloc,
  kMaxloc,
  kReplace,
  kNoOp,
};
inline constexpr int kBuiltinCount = static_cast<int>(Builtin::kNoOp) + 1;

// Describes a predefined type without pointers, so that the description can be sent to another process.
struct Operand {
  enum class Shape : std::uint8_t { kScalar, kComplex, kPair };

  // laid_out() describes elements as they lie in the program's memory, and packed() as they lie in packed data.
  static Operand laid_out(const Layout& unit);
  static Operand packed(const Layout& unit);

  friend bool operator==(const Operand&, const Operand&) = default;

  Shape shape = Shape::kScalar;
  Number value = Number::kUint8;
  Number index = Number::kUint8;
  std::uint8_t index_offset = 0;
  std::uint8_t stride = 1;
};

// Computes inout[i] = in[i] op inout[i]. `op` must suit the operand, and must not be kReplace or kNoOp.
void reduce_elements(Builtin op, Operand operand, const std::byte* in, std::byte* inout, Count count);

}  // namespace strictmpi
