// Cuts a copy of the process off from all input, and tells whether its state repeats. See loop_simulation.h.
//
// The state is the registers of the function that calls MPI and all writable memory, except the library's own data and
// the stack below that function. Whatever the isolation forbids makes the copy exit without an answer.
#pragma once

#include <array>
#include <optional>

#include "runtime/base/descriptor.h"
#include "runtime/base/types.h"
#include "runtime/calls/unwinding.h"
#include "runtime/errors/checked_arithmetic.h"

namespace strictmpi::checks {

// What has to be read before the copy is made, since that cannot allocate: another thread may hold the allocator's
// lock.
struct IsolationPlan {
  std::vector<Interval> to_hide;
  std::vector<Interval> to_watch;
  // The program's code, whose pages are searched for instructions that give random numbers before they run.
  std::vector<Interval> code;
  Interval library_data;
  Address stack_begin = 0;
};

// Returns nullopt if the process cannot be isolated.
std::optional<IsolationPlan> plan_isolation();

// The copy gets the end of a pipe to write its answer to. The original gets the other end once the copy has exited, or
// none if there could be no copy.
struct ProcessCopy {
  bool is_copy = false;
  Descriptor pipe = {};
};

// Returns in both processes. The caller must hold the library's lock.
ProcessCopy copy_process();

// The rest is for the copy, which can write only to `answer_pipe`.
void isolate(const IsolationPlan& plan, int answer_pipe);
// Returns whether the state is the one that was last saved. If it is not and `saves` is set, saves it.
bool has_saved_state(EntryFrame entry, bool saves);

[[noreturn]] void answer_from_isolation(int answer_pipe, Bytes answer);
[[noreturn]] void give_up_in_isolation();

}  // namespace strictmpi::checks
