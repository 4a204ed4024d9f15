// Instructions that the compiler does not choose by itself.
#pragma once

#include <cstddef>
#include <cstring>

namespace strictmpi {

// Called in each turn of a spin loop.
inline void relax_processor() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// Like memcpy, for a long copy to or from memory that another core uses. The string instruction replaces whole cache
// lines without fetching them first, and the C library uses it only for some sizes and processors.
inline void copy_between_cores(void* to, const void* from, std::size_t bytes) {
#if defined(__x86_64__)
  asm volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
#else
  std::memcpy(to, from, bytes);
#endif
}

}  // namespace strictmpi
