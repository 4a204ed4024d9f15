// With -fsanitize=thread, compilers turn atomic operations into calls. The macros here define the functions that are
// called, which report the access and carry it out with sequential consistency.
#pragma once

#include "interposers/hooks/touch.h"

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define ATOMIC_HOOK(result, name, parameters, touch, operation)                                    \
  extern "C" result name parameters {                                                              \
    const strictmpi::hooks::ScopedThreadEvent scope(strictmpi::hooks::ThreadEvent::kLockOrAtomic); \
    STRICTMPI_TOUCH(address, sizeof *address, strictmpi::hooks::Touch::touch);                     \
    return operation;                                                                              \
  }

#define UPDATE_HOOK(bits, T, name, builtin)                                                 \
  ATOMIC_HOOK(T, __tsan_atomic##bits##_##name, (volatile T * address, T value), kFlagStore, \
              builtin(address, value, __ATOMIC_SEQ_CST))

#define COMPARE_HOOK(bits, T, name)                                                                          \
  ATOMIC_HOOK(bool, __tsan_atomic##bits##_##name, (volatile T * address, T * expected, T value), kFlagStore, \
              __atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))

// The hooks omit their last parameters, which give the memory order.
#define ATOMIC_HOOKS(bits, T)                                                                                        \
  ATOMIC_HOOK(T, __tsan_atomic##bits##_load, (const volatile T* address), kFlagLoad,                                 \
              __atomic_load_n(address, __ATOMIC_SEQ_CST))                                                            \
  ATOMIC_HOOK(void, __tsan_atomic##bits##_store, (volatile T * address, T value), kFlagStore,                        \
              __atomic_store_n(address, value, __ATOMIC_SEQ_CST))                                                    \
  ATOMIC_HOOK(                                                                                                       \
      T, __tsan_atomic##bits##_compare_exchange_val, (volatile T * address, T expected, T value), kFlagStore,        \
      (__atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST), expected)) \
  COMPARE_HOOK(bits, T, compare_exchange_strong)                                                                     \
  COMPARE_HOOK(bits, T, compare_exchange_weak)                                                                       \
  UPDATE_HOOK(bits, T, exchange, __atomic_exchange_n)                                                                \
  UPDATE_HOOK(bits, T, fetch_add, __atomic_fetch_add)                                                                \
  UPDATE_HOOK(bits, T, fetch_sub, __atomic_fetch_sub)                                                                \
  UPDATE_HOOK(bits, T, fetch_and, __atomic_fetch_and)                                                                \
  UPDATE_HOOK(bits, T, fetch_or, __atomic_fetch_or)                                                                  \
  UPDATE_HOOK(bits, T, fetch_xor, __atomic_fetch_xor)                                                                \
  UPDATE_HOOK(bits, T, fetch_nand, __atomic_fetch_nand)
// NOLINTEND(bugprone-macro-parentheses)
