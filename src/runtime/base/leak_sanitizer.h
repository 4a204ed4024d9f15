// Keeps LeakSanitizer from reporting what the libraries that we call allocate. Its functions are weak symbols, which
// are null in a program that was built without it.
#pragma once

namespace strictmpi {

[[gnu::weak, gnu::visibility("default")]] void disable_leak_sanitizer() __asm__("__lsan_disable");
[[gnu::weak, gnu::visibility("default")]] void enable_leak_sanitizer() __asm__("__lsan_enable");

// LeakSanitizer ignores whatever this thread allocates while an instance exists.
class ScopedLeakCheckDisabler {
 public:
  ScopedLeakCheckDisabler() {
    if (disable_leak_sanitizer != nullptr) disable_leak_sanitizer();
  }
  ScopedLeakCheckDisabler(const ScopedLeakCheckDisabler&) = delete;
  ~ScopedLeakCheckDisabler() {
    if (enable_leak_sanitizer != nullptr) enable_leak_sanitizer();
  }
};

}  // namespace strictmpi
