// The kinds of edge in the wait-for graph, which ranks and the monitor share. Each kind says what a rank waits for.
#pragma once

#include <cstdint>

namespace strictmpi {

enum class EdgeKind : std::uint8_t {
  // A message from any one of the ranks.
  kMessage,
  // A receive for a send, which cannot complete otherwise.
  kReceive,
  // A receive for a standard send, in the replay without buffering.
  kReceiveOrBuffer,
  // All of the ranks starting the collective whose number is the tag.
  kCollective,
  // The rank making the same call.
  kSameCall,
  // The ranks' MPI_Win_post.
  kPost,
  // The ranks' MPI_Win_complete.
  kComplete,
  // The release of every conflicting RMA lock at the target rank.
  kSharedLock,
  kExclusiveLock,
  // Any one of the ranks changing a window that a polling loop may read.
  kRemoteAccess,
  // Another thread completing a generalized request.
  kOwnThread,
  // Another thread marking as ready the partition whose number is the tag.
  kOwnPartition,
};

}  // namespace strictmpi
