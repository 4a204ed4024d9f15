// Locks a flag in shared memory, for a few instructions that processes must not interleave.
#pragma once

#include <sched.h>

#include <atomic>

#include "runtime/base/processor.h"

namespace strictmpi {

class ScopedSpinLock {
 public:
  // A null flag locks nothing.
  explicit ScopedSpinLock(std::atomic<bool>* is_locked) : is_locked_(is_locked) {
    constexpr int kSpinsBeforeYield = 64;
    if (is_locked_ == nullptr) return;
    for (int spins = 0; is_locked_->exchange(true, std::memory_order_acquire); ++spins) {
      if (spins < kSpinsBeforeYield) {
        relax_processor();
      } else {
        sched_yield();
      }
    }
  }
  ScopedSpinLock(const ScopedSpinLock&) = delete;
  ~ScopedSpinLock() {
    if (is_locked_ != nullptr) is_locked_->store(false, std::memory_order_release);
  }

 private:
  std::atomic<bool>* is_locked_;
};

}  // namespace strictmpi
