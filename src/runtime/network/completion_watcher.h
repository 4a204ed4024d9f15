// The completion-queue watcher. The library's threads sleep on a futex, which cannot wait for a descriptor too. So a
// separate thread sleeps on the descriptor of libfabric's completion queue, and wakes them.
#pragma once

#include <functional>

#include "runtime/base/descriptor.h"

namespace strictmpi {

// The watcher's thread runs until the process ends, so the object must never be destroyed.
class CompletionWatcher {
 public:
  // `wake` runs on the watcher's thread, once for each request. Throws std::system_error.
  CompletionWatcher(int descriptor, std::function<void()> wake);

  // Asks for a wake-up when the descriptor is readable, or at a tick, which comes after timeout::kNetworkTick. A
  // request replaces the previous one.
  void request(bool when_readable, bool at_tick);
  void add_tick();

 private:
  void set_tick(bool is_wanted);
  [[noreturn]] void watch();

  const int descriptor_;
  const std::function<void()> wake_;
  const Descriptor events_;
  const Descriptor timer_;
};

}  // namespace strictmpi
