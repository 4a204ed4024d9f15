#include "checks/threads/blocked_threads.h"

#include <linux/futex.h>
#include <sys/syscall.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>

#include "runtime/base/own_threads.h"
#include "runtime/progress/engine.h"

namespace strictmpi::checks {
namespace {

namespace fs = std::filesystem;

const char* const kThreadsFolder = "/proc/self/task";

// Each thread's counts of context switches, as text that changes if the thread runs.
using ThreadSnapshot = std::map<pid_t, std::string>;

// A join is a futex wait on a thread's id, which the C library keeps beside the head of that thread's robust list.
bool is_join(Address word, pid_t value) {
  constexpr Address kBeside = 64;
  void* head = nullptr;
  std::size_t length = 0;
  const bool is_thread = value > 0 && syscall(SYS_get_robust_list, value, &head, &length) == 0;
  return is_thread && std::abs(address_of(head) - word) < kBeside;
}

bool is_blocked_thread(const fs::path& thread) {
  long call = -1;
  unsigned long word = 0;
  unsigned long operation = 0;
  unsigned long value = 0;
  unsigned long timeout = 0;
  std::ifstream file(thread / "syscall");
  file >> call >> std::hex >> word >> operation >> value >> timeout;
  if (!file || call != SYS_futex || timeout != 0) return false;

  const unsigned long command = operation & FUTEX_CMD_MASK;
  if (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) return false;
  // The thread is entering MPI, and only waits for the library's lock, which this thread holds.
  if (word - address_of(&library_lock) < sizeof library_lock) return false;
  // Another process could end a wait on a futex that is not private.
  return (operation & FUTEX_PRIVATE_FLAG) != 0 || is_join(static_cast<Address>(word), static_cast<pid_t>(value));
}

std::string status_lines(const fs::path& thread, std::string_view with) {
  std::ifstream file(thread / "status");
  std::string lines;
  for (std::string line; std::getline(file, line);) {
    if (line.find(with) != std::string::npos) lines += line;
  }
  return lines;
}

bool is_library_thread(const fs::path& thread) {
  std::string name;
  std::ifstream(thread / "comm") >> name;
  return name == kOwnThreadName;
}

// Returns nullopt if any of the program's other threads is not blocked.
std::optional<ThreadSnapshot> snapshot_threads(const std::vector<pid_t>& waiting) {
  ThreadSnapshot snapshot;
  std::error_code error;
  for (fs::directory_iterator entry(kThreadsFolder, error); entry != fs::directory_iterator(); entry.increment(error)) {
    const pid_t thread = std::stoi(entry->path().filename());
    if (std::ranges::count(waiting, thread) > 0 || is_library_thread(entry->path())) continue;
    // A main thread that has left with pthread_exit is still listed.
    if (thread == getpid() && !status_lines(entry->path(), "(zombie)").empty()) continue;
    if (!is_blocked_thread(entry->path())) return std::nullopt;
    snapshot[thread] = status_lines(entry->path(), "ctxt_switches");
  }
  return error ? std::nullopt : std::optional(snapshot);
}

}  // namespace

bool handles_signal(int number) {
  struct sigaction action {};
  sigaction(number, nullptr, &action);
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

// Handlers for faults and termination requests are ignored, since language
// runtimes install them.
bool handles_a_waking_signal() {
  std::vector<int> signals = {SIGALRM, SIGVTALRM, SIGPROF, SIGUSR1, SIGUSR2, SIGCHLD, SIGIO, SIGURG};
  for (int number = SIGRTMIN; number <= SIGRTMAX; ++number) signals.push_back(number);
  return std::ranges::any_of(signals, handles_signal);
}

// Threads are read one after the other, and could wake each other meanwhile. Two equal snapshots rule that out.
bool are_other_threads_blocked(const std::vector<pid_t>& waiting) {
  const std::optional<ThreadSnapshot> first = snapshot_threads(waiting);
  if (!first || first->empty()) return first.has_value();
  return first == snapshot_threads(waiting) && !handles_a_waking_signal();
}

}  // namespace strictmpi::checks
