// Maps each Number to its C++ type, and loads and stores values at any alignment.
#pragma once

#include <cfloat>
#include <cstdint>
#include <cstring>

#include "runtime/datatypes/basic.h"
#include "runtime/datatypes/short_floats.h"

namespace strictmpi {

using Int128 = __int128_t;
using Uint128 = __uint128_t;
#if LDBL_MANT_DIG == 113
using Quad = long double;
#else
using Quad = __float128;
#endif

// load() and store() copy bytes, since the program's data may have any alignment.
template <class T>
T load(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void store(std::byte* to, const T& value) {
  std::memcpy(to, &value, sizeof value);
}

// Calls `visit` with a zero of the number's C++ type.
void visit_number(Number number, auto visit) {
  switch (number) {
    case Number::kInt8:
      return visit(std::int8_t{});
    case Number::kInt16:
      return visit(std::int16_t{});
    case Number::kInt32:
      return visit(std::int32_t{});
    case Number::kInt64:
      return visit(std::int64_t{});
    case Number::kInt128:
      return visit(Int128{});
    case Number::kUint8:
      return visit(std::uint8_t{});
    case Number::kUint16:
      return visit(std::uint16_t{});
    case Number::kUint32:
      return visit(std::uint32_t{});
    case Number::kUint64:
      return visit(std::uint64_t{});
    case Number::kFloat:
      return visit(0.0F);
    case Number::kDouble:
      return visit(0.0);
    case Number::kLongDouble:
      return visit(0.0L);
    case Number::kQuad:
      return visit(Quad{});
    case Number::kHalf:
      return visit(Half{});
    case Number::kBfloat:
      return visit(Bfloat{});
  }
}

}  // namespace strictmpi
