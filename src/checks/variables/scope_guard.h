// Detects that a buffer on the stack has gone out of scope although its frame is still there: the variable's block or
// inlined function has ended, or the Fortran statement for which the compiler made a copy.
#pragma once

#include "checks/common/name.h"

namespace strictmpi::checks {

// A default-constructed guard never reports an end.
class ScopeGuard {
 public:
  ScopeGuard() = default;
  // The address must lie in a frame of the current call, in the buffer that the parameter passes.
  ScopeGuard(Address address, Name parameter);

  // Whether the frame that contains the address makes the current call from outside the scope.
  bool has_ended(Address address) const { return scope_ != 0 && ask_whether_ended(address); }
  bool is_of_copy() const { return is_of_copy_; }

 private:
  bool ask_whether_ended(Address address) const;

  int scope_ = 0;
  bool is_of_copy_ = false;
};

}  // namespace strictmpi::checks
