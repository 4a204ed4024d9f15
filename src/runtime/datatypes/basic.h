// The table of basic datatypes, such as MPI_INT: how each is stored, and which reductions apply to it. The table is
// constant and has one entry per type, so entries can be compared by address.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/base/types.h"

namespace strictmpi {

// The standard's groups of types, which decide the reductions that apply.
enum class Category : std::uint8_t {
  kCInteger,
  kFortranInteger,
  kMultiLanguage,
  kFloatingPoint,
  kLogical,
  kComplex,
  kByte,
  kCharacter,
  kPacked,
};

// How one number is stored. A complex value is two numbers.
enum class Number : std::uint8_t {
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kInt128,
  kUint8,
  kUint16,
  kUint32,
  kUint64,
  kHalf,
  kBfloat,
  kFloat,
  kDouble,
  kLongDouble,
  kQuad,
};

Count size_of(Number number);

// A basic datatype, which is a leaf of a type map.
struct Basic {
  const char* name;
  Category category;
  Number number;
  // The size of each number in the external32 representation.
  int external_bytes;

  bool is_real() const { return category == Category::kFloatingPoint || category == Category::kComplex; }
  int parts() const { return category == Category::kComplex ? 2 : 1; }
  Count size() const { return parts() * size_of(number); }
  Count alignment() const { return size_of(number); }
};

std::span<const Basic> basic_types();
// Throws std::out_of_range if no basic type has the name.
const Basic& basic_type(std::string_view name);

}  // namespace strictmpi
