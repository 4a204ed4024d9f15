// Hashes that have no per-process seed, so that processes can compare them.
#pragma once

#include <xxhash.h>

#include <cstdint>
#include <string_view>

namespace strictmpi {

std::uint64_t hash_of(auto... values) {
  const std::uint64_t words[] = {static_cast<std::uint64_t>(values)...};
  return XXH3_64bits(words, sizeof words);
}

inline std::uint64_t hash_of_text(std::string_view text) {
  return XXH3_64bits(text.data(), text.size());
}

}  // namespace strictmpi
