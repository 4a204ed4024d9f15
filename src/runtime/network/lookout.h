#pragma once

#include <functional>

#include "runtime/base/descriptor.h"

namespace strictmpi {

// A thread that sleeps on a descriptor, for threads that have to sleep on a futex. It lasts as long as the process.
class Lookout {
 public:
  // `wake` runs on that thread, once for each request. Throws std::system_error.
  Lookout(int descriptor, std::function<void()> wake);

  // A request replaces the one before. A tick comes after a millisecond.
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
