// The hooks for 128-bit atomics have a file of their own, so that only programs which use them need libatomic.

#include "interposers/hooks/atomics.h"

ATOMIC_HOOKS(128, __uint128_t)  // NOLINT(bugprone-reserved-identifier): the compilers choose the names
