#include "runtime/datatypes/basic.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace strictmpi {
namespace {

using enum Category;
using enum Number;

static_assert(sizeof(long) == 8 && sizeof(long double) == 16 && sizeof(wchar_t) == 4, "an LP64 platform is assumed");

constexpr Basic kBasicTypes[] = {
    {"MPI_SIGNED_CHAR", kCInteger, kInt8, 1},
    {"MPI_SHORT", kCInteger, kInt16, 2},
    {"MPI_INT", kCInteger, kInt32, 4},
    {"MPI_LONG", kCInteger, kInt64, 4},
    {"MPI_LONG_LONG", kCInteger, kInt64, 8},
    {"MPI_UNSIGNED_CHAR", kCInteger, kUint8, 1},
    {"MPI_UNSIGNED_SHORT", kCInteger, kUint16, 2},
    {"MPI_UNSIGNED", kCInteger, kUint32, 4},
    {"MPI_UNSIGNED_LONG", kCInteger, kUint64, 4},
    {"MPI_UNSIGNED_LONG_LONG", kCInteger, kUint64, 8},
    {"MPI_INT8_T", kCInteger, kInt8, 1},
    {"MPI_INT16_T", kCInteger, kInt16, 2},
    {"MPI_INT32_T", kCInteger, kInt32, 4},
    {"MPI_INT64_T", kCInteger, kInt64, 8},
    {"MPI_UINT8_T", kCInteger, kUint8, 1},
    {"MPI_UINT16_T", kCInteger, kUint16, 2},
    {"MPI_UINT32_T", kCInteger, kUint32, 4},
    {"MPI_UINT64_T", kCInteger, kUint64, 8},
    {"MPI_INTEGER", kFortranInteger, kInt32, 4},
    {"MPI_INTEGER1", kFortranInteger, kInt8, 1},
    {"MPI_INTEGER2", kFortranInteger, kInt16, 2},
    {"MPI_INTEGER4", kFortranInteger, kInt32, 4},
    {"MPI_INTEGER8", kFortranInteger, kInt64, 8},
    {"MPI_INTEGER16", kFortranInteger, kInt128, 16},
    {"MPI_AINT", kMultiLanguage, kInt64, 8},
    {"MPI_COUNT", kMultiLanguage, kInt64, 8},
    {"MPI_OFFSET", kMultiLanguage, kInt64, 8},
    {"MPI_FLOAT", kFloatingPoint, kFloat, 4},
    {"MPI_DOUBLE", kFloatingPoint, kDouble, 8},
    {"MPI_LONG_DOUBLE", kFloatingPoint, kLongDouble, 16},
    {"MPI_REAL", kFloatingPoint, kFloat, 4},
    {"MPI_DOUBLE_PRECISION", kFloatingPoint, kDouble, 8},
    {"MPI_REAL2", kFloatingPoint, kHalf, 2},
    {"MPIX_C_FLOAT16", kFloatingPoint, kHalf, 2},
    {"MPIX_BFLOAT16", kFloatingPoint, kBfloat, 2},
    {"MPI_REAL4", kFloatingPoint, kFloat, 4},
    {"MPI_REAL8", kFloatingPoint, kDouble, 8},
    {"MPI_REAL16", kFloatingPoint, kQuad, 16},
    {"MPI_C_BOOL", kLogical, kUint8, 1},
    {"MPI_CXX_BOOL", kLogical, kUint8, 1},
    {"MPI_LOGICAL", kLogical, kInt32, 4},
    {"MPI_LOGICAL1", kLogical, kInt8, 1},
    {"MPI_LOGICAL2", kLogical, kInt16, 2},
    {"MPI_LOGICAL4", kLogical, kInt32, 4},
    {"MPI_LOGICAL8", kLogical, kInt64, 8},
    {"MPI_LOGICAL16", kLogical, kInt128, 16},
    {"MPI_C_COMPLEX", kComplex, kFloat, 4},
    {"MPI_C_DOUBLE_COMPLEX", kComplex, kDouble, 8},
    {"MPI_C_LONG_DOUBLE_COMPLEX", kComplex, kLongDouble, 16},
    {"MPI_CXX_FLOAT_COMPLEX", kComplex, kFloat, 4},
    {"MPI_CXX_DOUBLE_COMPLEX", kComplex, kDouble, 8},
    {"MPI_CXX_LONG_DOUBLE_COMPLEX", kComplex, kLongDouble, 16},
    {"MPI_COMPLEX", kComplex, kFloat, 4},
    {"MPI_DOUBLE_COMPLEX", kComplex, kDouble, 8},
    {"MPI_COMPLEX4", kComplex, kHalf, 2},
    {"MPIX_C_SHORT_FLOAT_COMPLEX", kComplex, kHalf, 2},
    {"MPIX_CXX_SHORT_FLOAT_COMPLEX", kComplex, kHalf, 2},
    {"MPI_COMPLEX8", kComplex, kFloat, 4},
    {"MPI_COMPLEX16", kComplex, kDouble, 8},
    {"MPI_COMPLEX32", kComplex, kQuad, 16},
    {"MPI_CHAR", kCharacter, std::is_signed_v<char> ? kInt8 : kUint8, 1},
    {"MPI_WCHAR", kCharacter, kUint32, 2},
    {"MPI_CHARACTER", kCharacter, kUint8, 1},
    {"MPI_BYTE", kByte, kUint8, 1},
    {"MPI_PACKED", kPacked, kUint8, 1},
};

}  // namespace

Count size_of(Number number) {
  static constexpr std::array<Count, 15> kSizes = {1, 2, 4, 8, 16, 1, 2, 4, 8, 2, 2, 4, 8, 16, 16};
  return kSizes[static_cast<std::size_t>(number)];
}

std::span<const Basic> basic_types() {
  return kBasicTypes;
}

const Basic& basic_type(std::string_view name) {
  const Basic* found = std::ranges::find(kBasicTypes, name, &Basic::name);
  if (found == std::end(kBasicTypes)) throw std::out_of_range(std::string(name));
  return *found;
}

}  // namespace strictmpi
