/* With clang, -fsanitize=mpi includes this file first. Loads and stores are seen through the hooks of code coverage,
 * which cannot distinguish volatile accesses. ThreadSanitizer's hooks can, so they are enabled as well, and this file
 * makes those for all other accesses do nothing. */

#if !defined(__ASSEMBLER__) && defined(__clang__)
#pragma clang system_header

#define STRICTMPI_IDLE_HOOK(name)                                    \
  static void strictmpi_idle_##name(void*) __asm__("__tsan_" #name); \
  __attribute__((used, disable_sanitizer_instrumentation,            \
                 no_sanitize("coverage", "thread"))) static void strictmpi_idle_##name(void* address) {}

#define STRICTMPI_IDLE_HOOKS(bytes)          \
  STRICTMPI_IDLE_HOOK(read##bytes)           \
  STRICTMPI_IDLE_HOOK(write##bytes)          \
  STRICTMPI_IDLE_HOOK(unaligned_read##bytes) \
  STRICTMPI_IDLE_HOOK(unaligned_write##bytes)

STRICTMPI_IDLE_HOOKS(1)
STRICTMPI_IDLE_HOOKS(2)
STRICTMPI_IDLE_HOOKS(4)
STRICTMPI_IDLE_HOOKS(8)
STRICTMPI_IDLE_HOOKS(16)
STRICTMPI_IDLE_HOOK(vptr_read)

#undef STRICTMPI_IDLE_HOOKS
#undef STRICTMPI_IDLE_HOOK
#endif
