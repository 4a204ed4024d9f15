// Small atomic operations and gets that the origin carries out itself, in the target's mapped memory. Each leaves a
// record in the target's inbox, as a small put does (small_accesses.h).
//
// A fetch has to learn the vector clocks of the values that it reads, and only the target has those. So the reply to an
// ordinary fetch says where the origin now knows them all (KnownValues). Later fetches from there are direct, until
// another rank or the target changes the window.
#pragma once

#include "runtime/windows/protocol.h"

namespace strictmpi {

inline constexpr Count kLargestMappedAccess = 1 << 10;

// `operands` are laid out as after an AccessFragment. `fetched` gets the previous contents. Returns false if the access
// has to be sent as usual.
bool try_mapped_access(Window& window, int rank, AccessFragment fragment, Segment segment, const std::byte* operands,
                       std::byte* fetched);

// The target calls this function before a value in its windows gets another clock, unless an origin has stored it.
void note_value_change();
std::uint64_t count_value_changes(const RankSlot& target);

// Makes the atomic operations of origins and of the target exclude each other. A null slot locks nothing.
class AtomicAccessLock {
 public:
  explicit AtomicAccessLock(RankSlot* target);
  AtomicAccessLock(const AtomicAccessLock&) = delete;
  ~AtomicAccessLock();

 private:
  RankSlot* target_;
};

}  // namespace strictmpi
