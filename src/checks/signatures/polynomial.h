// A polynomial rolling hash. The hash of a concatenation or repetition is computed from the hashes of its parts, so a
// type signature can be hashed without being expanded.
#pragma once

#include "runtime/datatypes/numbers.h"

namespace strictmpi::checks {

// The hash of a sequence: the sum of symbol * base^position, modulo a prime.
class Polynomial {
 public:
  Polynomial() = default;

  // The hash of one symbol that takes up `length` positions.
  Polynomial(std::uint64_t symbol, Count length) : value_(symbol), shift_(power(kBase, length)) {}

  std::uint64_t value() const { return value_; }

  Polynomial then(Polynomial next) const {
    Polynomial both;
    both.value_ = (value_ + multiply(next.value_, shift_)) % kPrime;
    both.shift_ = multiply(shift_, next.shift_);
    return both;
  }

  Polynomial repeated(Count copies) const {
    Polynomial all;
    for (Polynomial doubled = *this; copies > 0; copies /= 2, doubled = doubled.then(doubled)) {
      if (copies % 2 == 1) all = all.then(doubled);
    }
    return all;
  }

  // Returns a hash that is the same for any number of repetitions of the sequence. Repeating a sequence multiplies its
  // value and (shift - 1) by the same geometric sum, so their ratio does not change.
  std::uint64_t of_any_repetition() const { return multiply(value_, power(shift_ + kPrime - 1, kPrime - 2)); }

 private:
  static constexpr std::uint64_t kPrime = (std::uint64_t{1} << 61) - 1;
  static constexpr std::uint64_t kBase = 0x1e3779b97f4a7c15;

  static std::uint64_t multiply(std::uint64_t left, std::uint64_t right) {
    return static_cast<std::uint64_t>(Uint128{left} * right % kPrime);
  }

  static std::uint64_t power(std::uint64_t base, std::uint64_t exponent) {
    std::uint64_t result = 1;
    for (; exponent > 0; exponent /= 2, base = multiply(base, base)) {
      if (exponent % 2 == 1) result = multiply(result, base);
    }
    return result;
  }

  std::uint64_t value_ = 0;
  std::uint64_t shift_ = 1;
};

}  // namespace strictmpi::checks
