// Annotations for a program that was built with ThreadSanitizer. The sanitizer sees the library's calls of memcpy and
// free, but not its atomics, so these functions report what it would otherwise miss. In any other program,
// needs_annotations() is false.
#pragma once

namespace strictmpi::thread_sanitizer {

// The hooks of -fsanitize=mpi define the other functions too, so only flush_memory() identifies the real sanitizer.
[[gnu::weak, gnu::visibility("default")]] void flush_memory() __asm__("__tsan_flush_memory");
[[gnu::weak, gnu::visibility("default")]] void acquire(void* lock) __asm__("__tsan_acquire");
[[gnu::weak, gnu::visibility("default")]] void release(void* lock) __asm__("__tsan_release");
[[gnu::weak, gnu::visibility("default")]] void begin_ignoring(const char* file,
                                                              int line) __asm__("AnnotateIgnoreWritesBegin");
[[gnu::weak, gnu::visibility("default")]] void end_ignoring(const char* file,
                                                            int line) __asm__("AnnotateIgnoreWritesEnd");

// Returns false if the library itself is instrumented, since its own races should then be found.
inline bool needs_annotations() {
#ifdef __SANITIZE_THREAD__
  return false;
#else
  return flush_memory != nullptr;
#endif
}

// Hides the accesses of one of the library's threads. What that thread writes into a window is another rank's RMA
// access, not the program's.
class IgnoringAccesses {
 public:
  IgnoringAccesses() {
    if (needs_annotations()) begin_ignoring(__FILE__, __LINE__);
  }
  IgnoringAccesses(const IgnoringAccesses&) = delete;
  ~IgnoringAccesses() {
    if (needs_annotations()) end_ignoring(__FILE__, __LINE__);
  }
};

}  // namespace strictmpi::thread_sanitizer
