// The quarantine, in which freed blocks wait before they are reused, since a use after free can be proved only until
// then. Each thread has a shard of its own. If none is left, the thread's blocks are reused at once.
#pragma once

#include "interposers/heap/blocks.h"

namespace strictmpi::heap {

// A larger block is reused at once.
inline constexpr Count kLargestQuarantinedBlock = 16 << 20;

// Must be called once, and succeed, before a block is put in.
bool open_quarantine();
// Marks the block as freed. The block returns to the C library when it is evicted, or perhaps at once.
void put_in_quarantine(Record& record, OriginId release, ThreadState& thread);
// Returns the origin of the call that freed the block, or zero if the block is no longer in quarantine.
OriginId release_in_quarantine(Address start);

// See Tracker::take_reused_blocks. Of the blocks that MPI has never seen, only the first is counted.
Count take_reused_blocks();

}  // namespace strictmpi::heap
