#pragma once

#include "runtime/base/futex.h"
#include "runtime/base/tuning.h"

namespace strictmpi {

// A mutex whose holder can tell that another thread waits for it.
class Lock {
 public:
  void lock() {
    std::uint32_t expected = kFree;
    if (!word_.compare_exchange_strong(expected, kHeld, std::memory_order_acquire)) wait_and_lock();
  }

  void unlock() {
    if (word_.exchange(kFree, std::memory_order_release) == kWanted) futex_wake(word_, 1);
  }

  bool is_wanted() const { return word_.load(std::memory_order_relaxed) == kWanted; }

 private:
  enum : std::uint32_t { kFree, kHeld, kWanted };

  STRICTMPI_RARE void wait_and_lock() {
    while (word_.exchange(kWanted, std::memory_order_acquire) != kFree) futex_wait(word_, kWanted);
  }

  std::atomic<std::uint32_t> word_ = kFree;
};

}  // namespace strictmpi
