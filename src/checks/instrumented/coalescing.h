// Coalesces the instrumented loads and stores of window memory. One instruction mostly walks through a window at a
// constant stride, so its accesses are merged into one strided interval without taking the library's lock. The interval
// is added to the window's history as a single access before any vector clock changes.
#pragma once

#include <absl/functional/function_ref.h>

#include "checks/memory/mappings.h"
#include "checks/memory/shadow.h"
#include "runtime/calls/call.h"

namespace strictmpi::checks {

// The part of a coalesced access that its thread uses without the lock.
struct alignas(64) Sweep {
  // The address of the instruction, or zero if this slot is closed. Any thread can close the slot, in which case the
  // owning thread may lose an access.
  std::atomic<Address> instruction = 0;
  std::atomic<Address> last = 0;
  Count step = 0;
  Count bytes = 0;
  // Accesses that begin in this range meet no pending buffer, as long as `marks_made` has this value.
  Interval clear;
  std::uint64_t marks_made = 0;
};

inline constexpr std::size_t kSweepsOfThread = 64;
[[gnu::tls_model("initial-exec")]] inline thread_local Sweep* own_sweeps = nullptr;

inline std::size_t slot_of_instruction(Address instruction) {
  return (instruction * 0x9e3779b1U >> 16) % kSweepsOfThread;
}

// The fastest path, which needs no look at the shadow memory. Returns true if the access needs no further work.
inline bool continues_sweep(Address address, Count bytes, Address instruction) {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  if (own_sweeps == nullptr) return false;
  Sweep& sweep = own_sweeps[slot_of_instruction(instruction)];
  if (sweep.instruction.load(kRelaxed) != instruction || address != sweep.last.load(kRelaxed) + sweep.step)
    return false;
  if (address < sweep.clear.begin || address >= sweep.clear.end) return false;
  if (bytes != sweep.bytes || sweep.marks_made != marks_made.load(kRelaxed)) return false;
  sweep.last.store(address, kRelaxed);
  return true;
}

// The lock-free path for an access that meets no pending buffer. Returns true if the access needs no further work,
// normally because it continues one of this thread's coalesced accesses.
bool extends_coalesced_access(Address address, Count bytes, Address instruction);
void coalesce_access(Interval memory, Use use, Address instruction, absl::FunctionRef<Site()> site);

// Notes a volatile or atomic load, which is assumed to poll a flag.
void note_flag_load(Address address, Address instruction);
// Notes a volatile or atomic store, which is assumed to set a flag.
void note_flag_store(Address address, Address instruction);
// Notes that any plain load next to a call of the current MPI function may poll a flag too.
void note_polling_call();

}  // namespace strictmpi::checks
