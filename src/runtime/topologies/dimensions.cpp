#include "runtime/topologies/dimensions.h"

#include <algorithm>
#include <cmath>

namespace strictmpi {
namespace {

// Searches the ways to write a number as a product of descending factors, for the one with the least spread (the
// largest factor minus the smallest).
class Balancer {
 public:
  Balancer(Count product, Count factors) : factors_(factors) {
    for (Count divisor = 1; divisor * divisor <= product; ++divisor) {
      if (product % divisor != 0) continue;
      divisors_.push_back(divisor);
      if (divisor * divisor != product) divisors_.push_back(product / divisor);
    }
    std::ranges::sort(divisors_);
    extend(product, product);
    best.resize(factors, 1);
  }

  Counts best;

 private:
  void extend(Count rest, Count largest) {
    const Count left = factors_ - std::ssize(chosen_);
    if (rest == 1) return consider(left);
    for (const Count divisor : divisors_) {
      if (divisor > largest || (chosen_.empty() && is_hopeless(divisor, rest))) break;
      const bool is_large_enough = std::pow(divisor, left) >= static_cast<double>(rest);
      if (rest % divisor != 0 || !is_large_enough) continue;
      chosen_.push_back(divisor);
      extend(rest / divisor, divisor);
      chosen_.pop_back();
    }
  }

  // Whether no factorization that begins with `first` can beat the best so far. The smallest of n factors is at most
  // the nth root of the product.
  bool is_hopeless(Count first, Count product) const {
    return !best.empty() &&
           static_cast<double>(first - spread_) > std::pow(product, 1.0 / static_cast<double>(factors_)) + 1;
  }

  // Among factorizations with equal spreads, the one whose small factors are largest wins.
  void consider(Count ones) {
    if (chosen_.empty()) return;
    const Count spread = chosen_.front() - (ones > 0 ? 1 : chosen_.back());
    if (!best.empty() && spread > spread_) return;
    if (!best.empty() && spread == spread_ && !has_larger_tail(chosen_, best)) return;
    best = chosen_;
    spread_ = spread;
  }

  // Factors of 1 are left out of both lists.
  static bool has_larger_tail(const Counts& first, const Counts& second) {
    if (first.size() != second.size()) return first.size() > second.size();
    return std::lexicographical_compare(second.rbegin(), second.rend(), first.rbegin(), first.rend());
  }

  const Count factors_;
  Counts divisors_;
  Counts chosen_;
  Count spread_ = 0;
};

}  // namespace

Counts balanced_dimensions(Count nodes, Counts sizes) {
  for (const Count size : sizes) nodes /= std::max<Count>(size, 1);
  const Counts factors = Balancer(nodes, std::ranges::count(sizes, 0)).best;
  auto next = factors.begin();
  for (Count& size : sizes) {
    if (size == 0) size = *next++;
  }
  return sizes;
}

}  // namespace strictmpi
