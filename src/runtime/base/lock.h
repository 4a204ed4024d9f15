// The biased mutex that serves as the library's lock. Which thread is favoured is recorded in a thread-local flag, so a
// process can have only one such lock.
#pragma once

#include "runtime/base/futex.h"

namespace strictmpi {

// A mutex that can favour one thread, which then takes it with plain loads and stores. Any other thread pays for that
// with a membarrier system call, which makes those stores visible.
class Lock {
 public:
  void lock() {
    if (!is_favourite) return lock_unfavoured();
    is_favourite_inside_.store(1, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (keeps_favourite_out_.load(std::memory_order_acquire)) wait_as_favourite();
  }

  void unlock() {
    if (!is_favourite) return unlock_unfavoured();
    is_favourite_inside_.store(0, std::memory_order_release);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (keeps_favourite_out_.load(std::memory_order_relaxed)) futex_wake(is_favourite_inside_);
  }

  // Whether another thread is waiting for the lock. Only the holder may ask.
  bool is_wanted() const { return word_.load(std::memory_order_relaxed) > (is_favourite ? kFree : kHeld); }

  // Biases the lock towards the calling thread, which must hold it. The bias is revoked for good once the lock is taken
  // by another thread whose `is_rare_user` is false.
  void favour_this_thread();

  // A thread that sets this flag, as the service thread does, can take the lock without revoking the bias.
  [[gnu::tls_model("initial-exec")]] static inline thread_local bool is_rare_user = false;

 private:
  enum : std::uint32_t { kFree, kHeld, kWanted };

  void lock_unfavoured();
  void unlock_unfavoured();
  void wait_as_favourite();
  void lock_word();
  void unlock_word();

  [[gnu::tls_model("initial-exec")]] static inline thread_local bool is_favourite = false;

  // An ordinary futex-based mutex, which also guards `has_favourite_`.
  std::atomic<std::uint32_t> word_ = kFree;
  std::atomic<std::uint32_t> is_favourite_inside_ = 0;
  std::atomic<bool> keeps_favourite_out_ = false;
  bool has_favourite_ = false;
};

}  // namespace strictmpi
