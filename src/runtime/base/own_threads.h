// Distinguishes the library's own threads from the program's, by their name, and keeps the program's signals away from
// them.
#pragma once

#include <pthread.h>

#include <array>
#include <csignal>
#include <string_view>

namespace strictmpi {

inline constexpr const char* kOwnThreadName = "strictmpi-work";

inline bool is_on_own_thread() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return std::string_view(name.data()) == kOwnThreadName;
}

// Threads that this thread starts while an instance exists, even inside another library, count as the library's own:
// they inherit kOwnThreadName, and a mask that blocks the program's signals.
class StartingOwnThreads {
 public:
  StartingOwnThreads() {
    sigset_t all;
    sigfillset(&all);
    // A fault in the program's buffers would kill the process without a report if its signal were blocked.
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
