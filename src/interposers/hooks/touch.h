// How the hooks that -fsanitize=mpi links into a program report memory accesses and synchronization to the library.
#pragma once

#include "checks/happens_before/hook_interface.h"

// Reports an access. The macro must be expanded in the hook itself, which the program calls. While nothing is watched,
// the hook takes no branch.
#define STRICTMPI_TOUCH(address, bytes, touch)                                    \
  if (__builtin_expect_with_probability(strictmpi_hook_is_watching, 0, 1.0) != 0) \
  strictmpi_hook_touch(address, bytes, touch, __builtin_return_address(0))

// The same for an access of at most kFilterReach bytes, which takes no branch unless its page is watched.
#define STRICTMPI_TOUCH_WORD(address, bytes, touch)                                          \
  if (__builtin_expect_with_probability(strictmpi::hooks::marks_near(address), 0, 1.0) != 0) \
  strictmpi_hook_touch(address, bytes, touch, __builtin_return_address(0))

namespace strictmpi::hooks {

inline std::uint32_t marks_near(const void* address) {
  return strictmpi_hook_filter[(reinterpret_cast<std::uintptr_t>(address) >> kFilterPageBits) % kFilterPages];
}

// Reports an event both on entering a scope and on leaving it.
class ScopedThreadEvent {
 public:
  explicit ScopedThreadEvent(ThreadEvent event) : event_(event) { strictmpi_hook_thread_event(event); }
  ScopedThreadEvent(const ScopedThreadEvent&) = delete;
  ~ScopedThreadEvent() { strictmpi_hook_thread_event(event_); }

 private:
  const ThreadEvent event_;
};

}  // namespace strictmpi::hooks
