// Hints for the compiler. A message passes through some two hundred small functions, and calling them would cost more
// than their work does. So everything that a STRICTMPI_HOT function calls is inlined, as far as the compiler can see
// it, except for STRICTMPI_RARE functions.
#pragma once

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define STRICTMPI_HOT
#else
#define STRICTMPI_HOT [[gnu::hot, gnu::flatten]]
#endif

// For the hundreds of generated entry points that are not hot. Each is then a plain series of calls to functions that
// are optimized once, which takes half the time to build.
#if defined(__clang__)
#define STRICTMPI_UNOPTIMIZED
#else
#define STRICTMPI_UNOPTIMIZED [[gnu::optimize("O0")]]
#endif

#define STRICTMPI_RARE [[gnu::cold, gnu::noinline]]

namespace strictmpi {

// A jump that is taken costs as much as several instructions, and the compiler guesses badly which tests of flags and
// pointers succeed. These hints keep the path of a message straight.
[[gnu::always_inline]] constexpr bool likely(const auto& condition) {
  return __builtin_expect(static_cast<bool>(condition), 1) != 0;
}
[[gnu::always_inline]] constexpr bool unlikely(const auto& condition) {
  return __builtin_expect(static_cast<bool>(condition), 0) != 0;
}

}  // namespace strictmpi
