#pragma once

namespace strictmpi {

[[gnu::weak, gnu::visibility("default")]] void disable_leak_sanitizer() __asm__("__lsan_disable");
[[gnu::weak, gnu::visibility("default")]] void enable_leak_sanitizer() __asm__("__lsan_enable");

// What this thread allocates while it lasts is not held against a program that was built with LeakSanitizer.
class ExcusingLeaks {
 public:
  ExcusingLeaks() {
    if (disable_leak_sanitizer != nullptr) disable_leak_sanitizer();
  }
  ExcusingLeaks(const ExcusingLeaks&) = delete;
  ~ExcusingLeaks() {
    if (enable_leak_sanitizer != nullptr) enable_leak_sanitizer();
  }
};

}  // namespace strictmpi
