#include "runtime/base/nearest.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <numeric>

namespace strictmpi {
namespace {

// Longer input is truncated. No known name is even half this long.
constexpr std::size_t kLongestCompared = 100;

// The Levenshtein distance, ignoring case.
std::size_t distance(std::string_view first, std::string_view second) {
  std::vector<std::size_t> row(second.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : first) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const bool differs = absl::ascii_tolower(letter) != absl::ascii_tolower(second[column - 1]);
      const std::size_t best = std::min({row[column] + 1, row[column - 1] + 1, diagonal + (differs ? 1 : 0)});
      diagonal = std::exchange(row[column], best);
    }
  }
  return row.back();
}

}  // namespace

std::string unknown_name(const char* kind, std::string_view name, const std::vector<std::string>& known) {
  const std::string shown(name.substr(0, kLongestCompared));
  const std::string nearest =
      std::ranges::min(known, {}, [&](const std::string& each) { return distance(shown, each); });
  return absl::StrCat("unknown ", kind, " '", shown, "'; did you mean '", nearest, "'?");
}

}  // namespace strictmpi
