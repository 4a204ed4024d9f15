// The hooks that compilers call before each load and store: gcc for -fsanitize=thread, and clang for
// -fsanitize-coverage.

#include "interposers/hooks/touch.h"

using enum strictmpi::hooks::Touch;

#define HOOK(name, bytes, touch)                 \
  extern "C" void name(const void* address) {    \
    STRICTMPI_TOUCH_WORD(address, bytes, touch); \
  }

// A volatile store counts as a plain store, and also as one that may set a synchronization flag.
#define VOLATILE_STORE_HOOK(name, bytes)                                 \
  extern "C" void name(const void* address) {                            \
    STRICTMPI_TOUCH_WORD(address, bytes, kStore);                        \
    STRICTMPI_TOUCH_WORD(address, bytes, kFlagStore);                    \
    strictmpi_hook_thread_event(strictmpi::hooks::ThreadEvent::kUnseen); \
  }

#define HOOKS_OF_SIZE(bytes)                                         \
  HOOK(__tsan_read##bytes, bytes, kLoad)                             \
  HOOK(__tsan_write##bytes, bytes, kStore)                           \
  HOOK(__tsan_unaligned_read##bytes, bytes, kLoad)                   \
  HOOK(__tsan_unaligned_write##bytes, bytes, kStore)                 \
  HOOK(__tsan_volatile_read##bytes, bytes, kFlagLoad)                \
  VOLATILE_STORE_HOOK(__tsan_volatile_write##bytes, bytes)           \
  HOOK(__tsan_unaligned_volatile_read##bytes, bytes, kFlagLoad)      \
  VOLATILE_STORE_HOOK(__tsan_unaligned_volatile_write##bytes, bytes) \
  HOOK(__sanitizer_cov_load##bytes, bytes, kLoad)                    \
  HOOK(__sanitizer_cov_store##bytes, bytes, kStore)

// NOLINTBEGIN(bugprone-reserved-identifier): the compilers choose the names
HOOKS_OF_SIZE(1)
HOOKS_OF_SIZE(2)
HOOKS_OF_SIZE(4)
HOOKS_OF_SIZE(8)
HOOKS_OF_SIZE(16)
HOOK(__tsan_vptr_update, sizeof(void*), kStore)

extern "C" void __tsan_read_range(const void* address, std::size_t bytes) {
  STRICTMPI_TOUCH(address, bytes, kLoad);
}

extern "C" void __tsan_write_range(const void* address, std::size_t bytes) {
  STRICTMPI_TOUCH(address, bytes, kStore);
}

extern "C" void __tsan_init() {
  strictmpi_hook_install();
}
// NOLINTEND(bugprone-reserved-identifier)
