// What a rank that crashes leaves in shared memory for the monitor. A signal handler writes the record, and may itself
// crash at any point, so each count is raised only after its entry is complete. All zeros is an empty record.
#pragma once

#include <sys/types.h>
#include <atomic>
#include <climits>

#include "runtime/calls/history.h"

namespace strictmpi {

struct CrashRecord {
  static constexpr int kMaxModules = 16;
  static constexpr int kMaxFrames = 32;

  using FunctionName = char[64];

  struct Frame {
    // An index into `modules`, or -1 if the module is unknown.
    int module;
    Address offset;
  };

  struct Stack {
    std::atomic<int> count;
    Frame frames[kMaxFrames];
  };

  struct EarlierCall {
    FunctionName function;
    Frame frame;
  };

  std::atomic<int> signal;
  // Whether the rank waits for a debugger before it dies.
  std::atomic<bool> is_held;
  pid_t process;
  // Whether the monitor has reported the crash.
  bool is_reported;
  // The faulting address, if the signal comes with one.
  bool has_address;
  Address address;
  bool is_stack_overflow;
  // The MPI function that the thread was in, or empty.
  FunctionName function;

  Stack native;
  Stack python;
  // The call that has received the faulting address as part of an object, if there is one.
  FunctionName receiving_function;
  Stack receiving;
  std::atomic<int> call_count;
  EarlierCall calls[CallHistory::kLength];
  int module_count;
  char modules[kMaxModules][PATH_MAX];
};

}  // namespace strictmpi
