// The random secret by which the processes of a job authenticate each other. Whoever knows it belongs to the job.
#pragma once

#include <sys/random.h>

#include <array>
#include <cstdint>

#include "runtime/base/descriptor.h"

namespace strictmpi {

using Secret = std::array<std::uint64_t, 2>;

inline Secret make_secret() {
  Secret secret{};
  or_throw(getrandom(secret.data(), sizeof secret, 0), "cannot make the job's secret");
  return secret;
}

// Compares in constant time.
inline bool is_same_secret(const Secret& one, const Secret& other) {
  return ((one[0] ^ other[0]) | (one[1] ^ other[1])) == 0;
}

}  // namespace strictmpi
