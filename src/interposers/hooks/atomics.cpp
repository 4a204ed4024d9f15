#include "interposers/hooks/atomics.h"

#include <atomic>
#include <cstdint>

// NOLINTBEGIN(bugprone-reserved-identifier): the compilers choose the names
ATOMIC_HOOKS(8, std::uint8_t)
ATOMIC_HOOKS(16, std::uint16_t)
ATOMIC_HOOKS(32, std::uint32_t)
ATOMIC_HOOKS(64, std::uint64_t)

extern "C" void __tsan_atomic_thread_fence() {
  const strictmpi::hooks::ScopedThreadEvent scope(strictmpi::hooks::ThreadEvent::kLockOrAtomic);
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

// The call itself keeps the compiler from reordering.
extern "C" void __tsan_atomic_signal_fence() {}
// NOLINTEND(bugprone-reserved-identifier)
