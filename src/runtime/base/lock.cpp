#include "runtime/base/lock.h"

#include <linux/membarrier.h>

#include "runtime/base/tuning.h"

#include "runtime/base/thread_sanitizer.h"

namespace strictmpi {
namespace {

bool membarrier(int command) {
  return syscall(SYS_membarrier, command, 0, 0) == 0;
}

}  // namespace

void Lock::favour_this_thread() {
  if (thread_sanitizer::needs_annotations() || !membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED)) return;
  has_favourite_ = is_favourite = true;
  is_favourite_inside_ = 1;
  unlock_word();
}

void Lock::lock_word() {
  std::uint32_t expected = kFree;
  if (word_.compare_exchange_strong(expected, kHeld, std::memory_order_acquire)) return;
  while (word_.exchange(kWanted, std::memory_order_acquire) != kFree) futex_wait(word_, kWanted);
}

void Lock::unlock_word() {
  if (word_.exchange(kFree, std::memory_order_release) == kWanted) futex_wake(word_, 1);
}

[[gnu::noinline]] void Lock::lock_unfavoured() {
  lock_word();
  if (thread_sanitizer::needs_annotations()) thread_sanitizer::acquire(this);
  if (!has_favourite_) return;
  keeps_favourite_out_ = true;
  membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
  while (is_favourite_inside_ != 0) futex_wait(is_favourite_inside_, 1);
  has_favourite_ = is_rare_user;
}

[[gnu::noinline]] void Lock::unlock_unfavoured() {
  if (has_favourite_) keeps_favourite_out_.store(false, std::memory_order_release);
  if (thread_sanitizer::needs_annotations()) thread_sanitizer::release(this);
  unlock_word();
}

STRICTMPI_RARE void Lock::wait_as_favourite() {
  is_favourite_inside_ = 0;
  futex_wake(is_favourite_inside_);
  lock_word();
  is_favourite = has_favourite_;
  if (!is_favourite) return;
  is_favourite_inside_ = 1;
  unlock_word();
}

}  // namespace strictmpi
