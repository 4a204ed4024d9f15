// Wrappers for the calls with which C++ initializes a local static variable, while other threads wait.

#include "interposers/hooks/wrap.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the C++ ABI chooses the names
WRAP_EVENT(__cxa_guard_acquire, kLockOrAtomic)
WRAP_EVENT(__cxa_guard_release, kLockOrAtomic)
WRAP_EVENT(__cxa_guard_abort, kLockOrAtomic)
// NOLINTEND(bugprone-reserved-identifier)
