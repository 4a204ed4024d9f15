// Wrappers for POSIX synchronization, which can also establish happens-before between OpenMP's threads.

#include "interposers/hooks/wrap.h"

WRAP_EVENT(pthread_mutex_lock, kLockOrAtomic)
WRAP_EVENT(pthread_mutex_trylock, kLockOrAtomic)
WRAP_EVENT(pthread_mutex_timedlock, kLockOrAtomic)
WRAP_EVENT(pthread_mutex_unlock, kLockOrAtomic)
WRAP_EVENT(pthread_rwlock_rdlock, kLockOrAtomic)
WRAP_EVENT(pthread_rwlock_tryrdlock, kLockOrAtomic)
WRAP_EVENT(pthread_rwlock_wrlock, kLockOrAtomic)
WRAP_EVENT(pthread_rwlock_trywrlock, kLockOrAtomic)
WRAP_EVENT(pthread_rwlock_unlock, kLockOrAtomic)
WRAP_EVENT(pthread_spin_lock, kLockOrAtomic)
WRAP_EVENT(pthread_spin_trylock, kLockOrAtomic)
WRAP_EVENT(pthread_spin_unlock, kLockOrAtomic)
WRAP_EVENT(pthread_cond_wait, kLockOrAtomic)
WRAP_EVENT(pthread_cond_timedwait, kLockOrAtomic)
WRAP_EVENT(pthread_cond_clockwait, kLockOrAtomic)
WRAP_EVENT(pthread_barrier_wait, kLockOrAtomic)
WRAP_EVENT(sem_post, kLockOrAtomic)
WRAP_EVENT(sem_wait, kLockOrAtomic)
WRAP_EVENT(sem_trywait, kLockOrAtomic)
WRAP_EVENT(sem_timedwait, kLockOrAtomic)
