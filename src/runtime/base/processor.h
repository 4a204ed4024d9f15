// Hints to the processor.
#pragma once

namespace strictmpi {

// Called in each turn of a spin loop.
inline void relax_processor() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace strictmpi
