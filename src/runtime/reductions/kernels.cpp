#include "runtime/reductions/kernels.h"

#include <type_traits>

#include "runtime/datatypes/numbers.h"

namespace strictmpi {
namespace {

using enum Builtin;

template <class T>
constexpr bool kIsInteger = std::is_integral_v<T> || std::is_same_v<T, Int128>;

// Integers are added and multiplied as unsigned, so that overflow wraps.
template <class T>
using Arithmetic = std::conditional_t<kIsInteger<T>, std::conditional_t<(sizeof(T) > 8), Uint128, std::uint64_t>, T>;

template <class T>
struct Complex {
  T real;
  T imaginary;
};

struct Arrays {
  const std::byte* in;
  std::byte* inout;
  Count count;

  template <class T>
  void combine(auto operation) const {
    const Arrays local = *this;  // Stores through std::byte could otherwise change the members.
    for (Count index = 0; index < local.count; ++index) {
      std::byte* target = local.inout + index * sizeof(T);
      store(target, static_cast<T>(operation(load<T>(local.in + index * sizeof(T)), load<T>(target))));
    }
  }
};

template <class T>
void reduce_bits(Builtin op, Arrays arrays) {
  if (op == kLand) return arrays.combine<T>([](T a, T b) { return a != 0 && b != 0; });
  if (op == kLor) return arrays.combine<T>([](T a, T b) { return a != 0 || b != 0; });
  if (op == kLxor) return arrays.combine<T>([](T a, T b) { return (a != 0) != (b != 0); });
  if (op == kBand) return arrays.combine<T>([](T a, T b) { return a & b; });
  if (op == kBor) return arrays.combine<T>([](T a, T b) { return a | b; });
  if (op == kBxor) return arrays.combine<T>([](T a, T b) { return a ^ b; });
}

template <class T>
void reduce_scalars(Builtin op, Arrays arrays) {
  if (op == kSum) return arrays.combine<T>([](Arithmetic<T> a, Arithmetic<T> b) { return a + b; });
  if (op == kProd) return arrays.combine<T>([](Arithmetic<T> a, Arithmetic<T> b) { return a * b; });
  if (op == kMin) return arrays.combine<T>([](T a, T b) { return a < b ? a : b; });
  if (op == kMax) return arrays.combine<T>([](T a, T b) { return a > b ? a : b; });
  if constexpr (kIsInteger<T>) reduce_bits<T>(op, arrays);
}

template <class T>
void reduce_complex(Builtin op, Arrays arrays) {
  if (op == kSum) return reduce_scalars<T>(op, {arrays.in, arrays.inout, 2 * arrays.count});
  arrays.combine<Complex<T>>([](Complex<T> a, Complex<T> b) {
    return Complex<T>{a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
  });
}

bool is_less(Number number, const std::byte* left, const std::byte* right) {
  bool less = false;
  visit_number(number, [&]<class T>(T) { less = load<T>(left) < load<T>(right); });
  return less;
}

template <class T>
void reduce_pairs(Builtin op, Operand operand, Arrays arrays) {
  for (Count element = 0; element < arrays.count; ++element) {
    const std::byte* in_pair = arrays.in + element * operand.stride;
    std::byte* inout_pair = arrays.inout + element * operand.stride;
    const T in_value = load<T>(in_pair);
    const T inout_value = load<T>(inout_pair);
    const bool is_better = op == kMinloc ? in_value < inout_value : in_value > inout_value;
    const std::byte* in_index = in_pair + operand.index_offset;
    std::byte* inout_index = inout_pair + operand.index_offset;
    if (is_better || (in_value == inout_value && is_less(operand.index, in_index, inout_index))) {
      std::memmove(inout_pair, in_pair, sizeof(T));
      std::memmove(inout_index, in_index, size_of(operand.index));
    }
  }
}

Operand describe(const Layout& unit, Count index_offset, Count stride) {
  Operand operand{.index_offset = static_cast<std::uint8_t>(index_offset), .stride = static_cast<std::uint8_t>(stride)};
  if (const Basic* basic = unit.as_basic()) {
    operand.shape = basic->parts() == 2 ? Operand::Shape::kComplex : Operand::Shape::kScalar;
    operand.value = basic->number;
  } else {
    operand.shape = Operand::Shape::kPair;
    operand.value = unit.block_list()[0].element->as_basic()->number;
    operand.index = unit.block_list()[1].element->as_basic()->number;
  }
  return operand;
}

}  // namespace

Operand Operand::laid_out(const Layout& unit) {
  return describe(unit, unit.as_basic() != nullptr ? 0 : unit.block_list()[1].displacement, unit.extent());
}

Operand Operand::packed(const Layout& unit) {
  return describe(unit, unit.as_basic() != nullptr ? 0 : unit.block_list()[1].bytes_before, unit.size());
}

[[gnu::noinline]] void reduce_elements(Builtin op, Operand operand, const std::byte* in, std::byte* inout,
                                       Count count) {
  const Arrays arrays{in, inout, count};
  visit_number(operand.value, [&]<class T>(T) {
    if (operand.shape == Operand::Shape::kScalar) return reduce_scalars<T>(op, arrays);
    if (operand.shape == Operand::Shape::kPair) return reduce_pairs<T>(op, operand, arrays);
    if constexpr (!kIsInteger<T>) reduce_complex<T>(op, arrays);
  });
}

}  // namespace strictmpi
