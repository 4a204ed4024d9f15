// Calls a user-defined function again on the program's own operands. That happens in an isolated copy of the process
// (hangs/isolation.h), so whatever else the function does has no effect. A copy that crashes proves nothing.
#pragma once

#include "runtime/objects/observer.h"

namespace strictmpi::checks {

struct Trials {
  bool any() const { return length || order || grouping; }

  // The function works on as many elements as `len` says.
  bool length = false;
  // Swapping the operands changes the result by no more than rounding would.
  bool order = false;
  // The same for applying the function twice in the other grouping.
  bool grouping = false;
};

// The packed data of a buffer.
using Values = std::vector<std::byte>;

// The operands of an application, as they were before the function was called.
struct Operands {
  // Returns nullopt, and notes that, if they cannot be tried.
  static std::optional<Operands> of(const OpApplication& application);

  // Leaves out the trials that no function can fail with these operands. `result` is what the function has made of
  // them.
  Trials decisive_among(Trials wanted, const Buffer& result) const;

  Values in;
  Values inout;
};

// Returns those of the wanted trials that the function fails. The application's buffers are left as they are.
Trials run_trials(const OpApplication& application, const Operands& operands, Trials wanted);

}  // namespace strictmpi::checks
