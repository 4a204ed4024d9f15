// Describes MPI calls, and tracks which call each thread is in. The scope guards here are how a thread takes and
// releases the library's lock: ActiveCall for an MPI call, LibraryScope for other work, and Unlocked to release it for
// a while.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <utility>

#include "runtime/base/lock.h"
#include "runtime/calls/fortran_call.h"
#include "runtime/calls/history.h"
#include "runtime/calls/python_stack.h"
#include "runtime/calls/stack.h"

namespace strictmpi {

// An argument as the program passed it. Only the ABI that received it can print it.
using Word = std::intptr_t;
inline constexpr std::size_t kMaxArguments = 13;

struct Parameter {
  const char* name;
  std::string (*print)(Word argument);
  // Prints what a successful call wrote through the argument. The pointer is null if there is nothing to show.
  std::string (*print_result)(Word argument);
};

struct Function {
  const char* name;
  std::span<const Parameter> parameters;
  // Two collective calls match if their `operation` and `form` are equal. MPI_Bcast differs from MPI_Ibcast in the
  // form, and from MPI_Bcast_c in neither.
  std::uint32_t operation = 0;
  std::uint32_t form = 0;
  // Whether the thread level applies to the function. If not, any thread may call it at any time.
  bool is_subject_to_thread_level = false;
  // The function only returns a property of an object, and so takes no part in happens-before.
  bool is_query = false;
  // The function's request finishes a deferred send (p2p/deferred_send.h), so its entry point must not.
  bool finishes_deferred_send = false;
};

// Which function was called, and from where. A site is small enough to store with any object.
struct Site {
  const Function* function = nullptr;
  StackId stack = 0;
};

// A site with its arguments, which are printed only if a report shows them.
struct Call {
  Call() = default;
  Call(Site where) : site(where) {}

  bool is_known() const { return site.function != nullptr; }
  // Returns text such as "MPI_Comm_rank(comm=MPI_COMM_WORLD, rank=0x7ffd4c10)".
  std::string describe() const;
  // Like describe(), but shows the values of output arguments. The call must have just succeeded.
  std::string describe_results() const;

  Site site;
  bool has_arguments = false;
  // Only as many elements are set as there are parameters. Clearing the rest would cost as much as a cheap call does.
  std::array<Word, kMaxArguments> arguments;
};

inline constexpr Call kUnknownCall = [] {
  Call call;
  call.arguments = {};
  return call;
}();

// Guards all of the library's state.
inline constinit Lock library_lock;

// Whether this thread holds the library's lock, or is about to take it.
inline bool is_in_library();

// The MPI call that a thread is executing. The object holds the library's lock for its lifetime.
//
// A call that begins while its thread is already in the library comes from a signal handler, and cannot wait for the
// lock. Such a call proceeds without the lock, as on other MPIs, which is safe for calls that change nothing and for
// those that end the job.
class ActiveCall {
 public:
  ActiveCall(const Function& function, EntryFrame frame, std::initializer_list<Word> arguments)
      : call_({&function}), fortran_(announced), frame_(frame) {
    call_.has_arguments = true;
    std::size_t index = 0;
#pragma GCC unroll 16
    for (const Word argument : arguments) call_.arguments[index++] = argument;
    if (unlikely(fortran_)) frame_ = std::exchange(announced, nullptr)->frame;
    has_python_ = unlikely(is_in_python) && !is_interrupting_;
    // Most calls never need their stack, so Python's frames are read now only if they cannot be read later.
    if (unlikely(has_python_) && !holds_interpreter_lock()) python_ = read_python_stack();
    if (is_interrupting_) [[unlikely]] {
      current = this;
      return;
    }
    overlapped_another_call_ = is_any_inside.load(std::memory_order_relaxed);
    enter(this, function.is_subject_to_thread_level);
    call_history.add(function, frame_.return_address);
  }
  ActiveCall(const ActiveCall&) = delete;
  ~ActiveCall() {
    path_ = nullptr;
    if (is_interrupting_) [[unlikely]] {
      current = interrupted_;
      return;
    }
    leave();
  }

  // Captures the stack on first use, so that calls which no finding can refer to do not pay for it.
  const Call& call() {
    path();
    return call_;
  }

  const CallPath& path() {
    if (unlikely(!path_)) capture();
    return *path_;
  }

  // Takes a cached path as the call's own if it is, which saves looking for it.
  bool try_path(const CallPath& path) {
    if (!path.leads_to(frame_)) return false;
    path_ = &path;
    latest_stack = call_.site.stack = path.stack;
    if (unlikely(has_python_)) add_python_frames();
    return true;
  }

  const Function& function() const {
    return *call_.site.function;
  }
  std::span<const Word> arguments() const {
    return std::span(call_.arguments).first(function().parameters.size());
  }
  // Returns null if the program has called from C.
  const FortranCall* fortran() const {
    return fortran_;
  }
  // Returns null unless Python's frames have been read.
  const PythonStack* python_stack() const {
    return python_;
  }
  EntryFrame frame() const {
    return frame_;
  }
  bool is_interrupting() const {
    return is_interrupting_;
  }
  // Whether another thread held the lock when this call began, in a call that the thread level applies to.
  bool overlapped_another_call() const {
    return overlapped_another_call_;
  }

  // The session that the call's arguments belong to, as far as they have been validated.
  SessionId session = kNoSession;

  [[gnu::tls_model("initial-exec")]] static inline thread_local ActiveCall* current = nullptr;
  // Set by strictmpi_announce_fortran(), and consumed by this thread's next call.
  [[gnu::tls_model("initial-exec")]] static inline thread_local const FortranCall* announced = nullptr;

 private:
  friend class Unlocked;

  void capture();
  void add_python_frames();

  static void enter(ActiveCall* call, bool is_subject_to_thread_level) {
    current = call;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    library_lock.lock();
    is_any_inside.store(is_subject_to_thread_level, std::memory_order_relaxed);
  }

  static void leave() {
    is_any_inside.store(false, std::memory_order_relaxed);
    library_lock.unlock();
    std::atomic_signal_fence(std::memory_order_seq_cst);
    current = nullptr;
  }

  static inline std::atomic<bool> is_any_inside = false;

  ActiveCall* const interrupted_ = current;
  const bool is_interrupting_ = is_in_library();
  Call call_;
  const FortranCall* fortran_;
  EntryFrame frame_;
  bool has_python_;
  const PythonStack* python_ = nullptr;
  Ref<const CallPath> path_;
  bool overlapped_another_call_ = false;
};

// Holds the library's lock for work that is not an MPI call of the program's.
class LibraryScope {
 public:
  LibraryScope() {
    is_active = true;
    library_lock.lock();
  }
  LibraryScope(const LibraryScope&) = delete;
  ~LibraryScope() {
    library_lock.unlock();
    is_active = false;
  }

  [[gnu::tls_model("initial-exec")]] static inline thread_local bool is_active = false;
};

inline bool is_in_library() {
  return unlikely(ActiveCall::current) || LibraryScope::is_active;
}

// Returns kUnknownCall outside an MPI call, as on the service thread.
inline const Call& current_call() {
  return ActiveCall::current != nullptr ? ActiveCall::current->call() : kUnknownCall;
}

inline const FortranCall* fortran_call() {
  return likely(ActiveCall::current) ? ActiveCall::current->fortran() : nullptr;
}

inline SessionId current_session() {
  return ActiveCall::current != nullptr ? ActiveCall::current->session : kNoSession;
}

inline const char* current_function() {
  return current_call().site.function->name;
}

// Records, for a scope, the call whose buffer this thread reads or writes. A fault is blamed on that call.
class BufferAccessScope {
 public:
  explicit BufferAccessScope(const Call& call) : outer_(std::exchange(current, &call)) {}
  BufferAccessScope(const BufferAccessScope&) = delete;
  ~BufferAccessScope() { current = outer_; }

  [[gnu::tls_model("initial-exec")]] static inline thread_local const Call* current = nullptr;

 private:
  const Call* outer_;
};

// Releases the library's lock for a scope: to sleep, or to run the program's code, which may call MPI or never return.
class Unlocked {
 public:
  Unlocked() : suspended_(ActiveCall::current) {
    ++depth;
    if (has_lock()) ActiveCall::leave();
  }
  Unlocked(const Unlocked&) = delete;
  ~Unlocked() {
    if (has_lock())
      ActiveCall::enter(suspended_, suspended_ != nullptr && suspended_->function().is_subject_to_thread_level);
    --depth;
  }

  [[gnu::tls_model("initial-exec")]] static inline thread_local int depth = 0;

 private:
  bool has_lock() const { return suspended_ == nullptr || !suspended_->is_interrupting_; }

  ActiveCall* suspended_;
};

}  // namespace strictmpi
