#pragma once

#include <pthread.h>

#include <array>
#include <csignal>

namespace strictmpi {

inline constexpr const char* kOwnThreadName = "strictmpi-work";

// Threads that start while it lasts, even in another library, are ours: they inherit that name, and take none of the
// program's signals.
class StartingOwnThreads {
 public:
  StartingOwnThreads() {
    sigset_t all;
    sigfillset(&all);
    // A fault in the program's buffers would kill the process without a word if its signal were blocked.
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&all, fault);
    pthread_sigmask(SIG_SETMASK, &all, &mask_);
    pthread_getname_np(pthread_self(), name_.data(), name_.size());
    pthread_setname_np(pthread_self(), kOwnThreadName);
  }
  StartingOwnThreads(const StartingOwnThreads&) = delete;
  ~StartingOwnThreads() {
    pthread_setname_np(pthread_self(), name_.data());
    pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
  }

 private:
  sigset_t mask_{};
  std::array<char, 16> name_{};
};

}  // namespace strictmpi
