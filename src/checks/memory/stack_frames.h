// Relates addresses to the frames on the program's stack, to detect buffers that have gone out of scope. Unless noted
// otherwise, each function is about the thread that is executing the current MPI call.
#pragma once

#include "runtime/calls/call.h"

namespace strictmpi::checks {

// Returns the index, in the call's path, of the frame that contains the address.
std::optional<std::size_t> frame_holding(Address address);
// Whether the address lies below the live part of the stack, where only functions that have returned had their frames.
bool is_below_stack(Address address);

// Detects that the function whose frame contained an address has since returned. A default-constructed guard never
// reports a return.
class FrameGuard {
 public:
  FrameGuard() = default;
  explicit FrameGuard(Address address);

  bool is_on_stack() const { return slot_ != 0; }
  // May be called on any thread.
  bool has_returned() const;

 private:
  const void* thread_ = nullptr;
  bool is_main_thread_ = false;
  Address slot_ = 0;
  Address return_address_ = 0;
};

}  // namespace strictmpi::checks
