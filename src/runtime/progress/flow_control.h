// Flow control for operations that the program never waits for: sends whose requests it frees, buffered sends without a
// limit, and RMA accesses. A program that starts them faster than its peers take them is slowed down, so that their
// memory does not pile up.
#pragma once

#include "runtime/base/types.h"

namespace strictmpi {

// Accounts for the memory that one such operation takes until it finishes.
class FlowControlCredit {
 public:
  // The memory that an operation takes on the two ranks, apart from its data.
  static constexpr Count kBookkeepingBytes = 1024;

  FlowControlCredit() = default;
  FlowControlCredit(const FlowControlCredit&) = delete;
  ~FlowControlCredit() { refund(); }

  // charge() adds the operation to `total_bytes`, and lift() removes it.
  void charge(Count data_bytes) {
    refund();
    bytes_ = data_bytes + kBookkeepingBytes;
    total_bytes += bytes_;
  }
  void refund() { total_bytes -= std::exchange(bytes_, 0); }

  static inline Count total_bytes = 0;

 private:
  Count bytes_ = 0;
};

// Waits while the outstanding operations exceed the limit. A call that starts such an operation calls this function.
// That call must not depend on another rank, so the wait lasts only while operations keep finishing, and otherwise the
// limit is raised to twice what is outstanding.
void apply_flow_control();

}  // namespace strictmpi
