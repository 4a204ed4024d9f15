// ThreadSanitizer's annotation functions. With clang, libraries mistake -fsanitize=mpi for ThreadSanitizer, and call
// these functions to annotate their locks and benign races.

#include "interposers/hooks/touch.h"

// The definitions are weak, since a library can have its own. The arguments are not needed, so they are not declared.
#define SYNCHRONIZING_ANNOTATION(name)                                         \
  extern "C" [[gnu::weak]] void name() {                                       \
    strictmpi_hook_thread_event(strictmpi::hooks::ThreadEvent::kLockOrAtomic); \
  }
#define IGNORED_ANNOTATION(name) \
  extern "C" [[gnu::weak]] void name() {}

// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer has chosen the names
SYNCHRONIZING_ANNOTATION(__tsan_acquire)
SYNCHRONIZING_ANNOTATION(__tsan_release)
SYNCHRONIZING_ANNOTATION(__tsan_mutex_post_lock)
SYNCHRONIZING_ANNOTATION(__tsan_mutex_pre_unlock)
SYNCHRONIZING_ANNOTATION(AnnotateHappensBefore)
SYNCHRONIZING_ANNOTATION(AnnotateHappensAfter)
SYNCHRONIZING_ANNOTATION(AnnotateRWLockAcquired)
SYNCHRONIZING_ANNOTATION(AnnotateRWLockReleased)

IGNORED_ANNOTATION(__tsan_mutex_create)
IGNORED_ANNOTATION(__tsan_mutex_destroy)
IGNORED_ANNOTATION(__tsan_mutex_pre_lock)
IGNORED_ANNOTATION(__tsan_mutex_post_unlock)
IGNORED_ANNOTATION(__tsan_mutex_pre_signal)
IGNORED_ANNOTATION(__tsan_mutex_post_signal)
IGNORED_ANNOTATION(__tsan_mutex_pre_divert)
IGNORED_ANNOTATION(__tsan_mutex_post_divert)
IGNORED_ANNOTATION(AnnotateBenignRace)
IGNORED_ANNOTATION(AnnotateBenignRaceSized)
IGNORED_ANNOTATION(AnnotateEnableRaceDetection)
IGNORED_ANNOTATION(AnnotateThreadName)
IGNORED_ANNOTATION(AnnotateRWLockCreate)
IGNORED_ANNOTATION(AnnotateRWLockCreateStatic)
IGNORED_ANNOTATION(AnnotateRWLockDestroy)
IGNORED_ANNOTATION(AnnotateIgnoreReadsBegin)
IGNORED_ANNOTATION(AnnotateIgnoreReadsEnd)
IGNORED_ANNOTATION(AnnotateIgnoreWritesBegin)
IGNORED_ANNOTATION(AnnotateIgnoreWritesEnd)
// NOLINTEND(bugprone-reserved-identifier)
