#pragma once

#include "runtime/base/types.h"

// A program can start operations that it never waits for: sends whose requests it frees, buffered sends without a
// limit, and one-sided accesses. If it starts them faster than its peers take them, it is held back.
namespace strictmpi {

// The memory that such an operation takes until it is through.
class Burden {
 public:
  // What it costs the two ranks apart from its data.
  static constexpr Count kBookkeepingBytes = 1024;

  Burden() = default;
  Burden(const Burden&) = delete;
  ~Burden() { lift(); }

  void take_on(Count data_bytes) {
    lift();
    bytes_ = data_bytes + kBookkeepingBytes;
    total_bytes += bytes_;
  }
  void lift() { total_bytes -= std::exchange(bytes_, 0); }

  static inline Count total_bytes = 0;

 private:
  Count bytes_ = 0;
};

// For the end of a call that has started one. Such a call must not depend on another rank, so it waits only while
// operations keep getting through, and otherwise allows twice as much.
void keep_pace();

}  // namespace strictmpi
