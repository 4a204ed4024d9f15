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
  // Prints what a successful call wrote through the argument. Null if there is nothing to show.
  std::string (*print_result)(Word argument);
};

struct Function {
  const char* name;
  std::span<const Parameter> parameters;
  // Collective calls match if both of these do. MPI_Bcast differs from MPI_Ibcast in the form, and from MPI_Bcast_c
  // in neither.
  std::uint32_t operation = 0;
  std::uint32_t form = 0;
};

// Which function was called, and from where. Small enough to keep for anything.
struct Site {
  const Function* function = nullptr;
  StackId stack = 0;
};

// A site with its arguments, which are printed only if a report shows them.
struct Call {
  Call() = default;
  Call(Site where) : site(where) {}

  bool is_known() const { return site.function != nullptr; }
  // "MPI_Comm_rank(comm=MPI_COMM_WORLD, rank=0x7ffd4c10)"
  std::string describe() const;
  // As describe(), with the values of output arguments. Only for a call that has just succeeded.
  std::string describe_results() const;

  Site site;
  bool has_arguments = false;
  // Only the first are set, one for each parameter. Clearing the rest would cost as much as a cheap call does.
  std::array<Word, kMaxArguments> arguments;
};

inline constexpr Call kUnknownCall = [] {
  Call call;
  call.arguments = {};
  return call;
}();

// Guards all of the library's state.
inline constinit Lock library_lock;

// A thread's stay inside the library. It holds the lock.
class ActiveCall {
 public:
  template <class... Words>
  ActiveCall(const Function& function, EntryFrame frame, Words... arguments)
      : fortran_(std::exchange(announced, nullptr)),
        frame_(fortran_ != nullptr ? fortran_->frame : frame),
        python_(is_in_python ? read_python_stack() : nullptr) {
    call_.site.function = &function;
    call_.has_arguments = true;
    std::size_t index = 0;
    ((call_.arguments[index++] = arguments), ...);
    met_another_ = is_any_inside.load(std::memory_order_relaxed);
    enter(this);
    call_history.add(function, frame_.return_address);
  }
  ActiveCall(const ActiveCall&) = delete;
  ~ActiveCall() {
    path_ = nullptr;
    leave();
  }

  // Captures the stack on first use, so that calls which nothing can blame do not pay for it.
  const Call& call() {
    path();
    return call_;
  }

  const CallPath& path() {
    if (!path_) capture();
    return *path_;
  }

  const Function& function() const { return *call_.site.function; }
  // Null if the program has called from C.
  const FortranCall* fortran() const { return fortran_; }
  EntryFrame frame() const { return frame_; }
  // Another of the program's threads held the lock when this call began.
  bool met_another() const { return met_another_; }

  // That of its arguments, as far as they have been validated.
  SessionId session = kNoSession;

  [[gnu::tls_model("initial-exec")]] static inline thread_local ActiveCall* current = nullptr;
  [[gnu::tls_model("initial-exec")]] static inline thread_local const FortranCall* announced = nullptr;

 private:
  friend class Unlocked;

  void capture();

  static void enter(ActiveCall* call) {
    library_lock.lock();
    current = call;
    is_any_inside.store(call != nullptr, std::memory_order_relaxed);
  }

  static void leave() {
    is_any_inside.store(false, std::memory_order_relaxed);
    current = nullptr;
    library_lock.unlock();
  }

  static inline std::atomic<bool> is_any_inside = false;

  Call call_;
  const FortranCall* fortran_;
  EntryFrame frame_;
  const PythonStack* python_;
  Ref<const CallPath> path_;
  bool met_another_;
};

// A stay inside the library that is no call of the program's. It holds the lock too.
class Visit {
 public:
  Visit() {
    is_here = true;
    library_lock.lock();
  }
  Visit(const Visit&) = delete;
  ~Visit() {
    library_lock.unlock();
    is_here = false;
  }

  [[gnu::tls_model("initial-exec")]] static inline thread_local bool is_here = false;
};

inline bool is_in_library() {
  return ActiveCall::current != nullptr || Visit::is_here;
}

// Unknown on the service thread.
inline const Call& current_call() {
  return ActiveCall::current != nullptr ? ActiveCall::current->call() : kUnknownCall;
}

inline const FortranCall* fortran_call() {
  return ActiveCall::current != nullptr ? ActiveCall::current->fortran() : nullptr;
}

inline SessionId current_session() {
  return ActiveCall::current != nullptr ? ActiveCall::current->session : kNoSession;
}

inline const char* current_function() {
  return current_call().site.function->name;
}

// For a scope, names the call whose buffer this thread reads or writes, which is to blame if that faults.
class MovingDataOf {
 public:
  explicit MovingDataOf(const Call& call) : outer_(std::exchange(current, &call)) {}
  MovingDataOf(const MovingDataOf&) = delete;
  ~MovingDataOf() { current = outer_; }

  [[gnu::tls_model("initial-exec")]] static inline thread_local const Call* current = nullptr;

 private:
  const Call* outer_;
};

// Steps out of the library for a scope: to sleep, or to run the program's code, which may call MPI or never return.
class Unlocked {
 public:
  Unlocked() : suspended_(ActiveCall::current) {
    ++depth;
    ActiveCall::leave();
  }
  Unlocked(const Unlocked&) = delete;
  ~Unlocked() {
    ActiveCall::enter(suspended_);
    --depth;
  }

  [[gnu::tls_model("initial-exec")]] static inline thread_local int depth = 0;

 private:
  ActiveCall* suspended_;
};

}  // namespace strictmpi
