// A rank's wait state, from which the monitor builds the wait-for graph. All ranks in it are numbered as in the job.
// The locations are left empty unless the monitor has requested a snapshot.
#pragma once

#include "runtime/calls/location.h"
#include "runtime/protocol/channel.h"
#include "runtime/protocol/edge_kind.h"

namespace strictmpi::protocol {

struct WaitForEdge {
  EdgeKind kind{};
  RankSet ranks;
  // For a collective, the ranks that even an MPI which does not synchronize has to wait for.
  RankSet essential;
  std::uint64_t context = 0;
  Count tag = 0;
  // The call that started the operation, if that is not the one that waits.
  Location started;
};

// A call in which a thread blocks or polls. The wait ends once all edges of one alternative are satisfied.
struct Wait {
  Location call;
  std::vector<std::vector<WaitForEdge>> alternatives;
};

// The total numbers of packets that the rank has sent to a peer and received from it.
struct Traffic {
  int peer = 0;
  std::uint32_t sent = 0;
  std::uint32_t received = 0;
};

struct HeldLocks {
  std::uint64_t window = 0;
  RankSet shared;
  RankSet exclusive;
  // The call that took one of the locks.
  Location taken;
};

// A message of the rank's that no receive has matched.
struct PendingMessage {
  int destination = 0;
  std::uint64_t context = 0;
  int tag = 0;
  Location sent;
};

struct WaitState {
  // The number of the snapshot that this state answers, or zero.
  std::uint32_t snapshot = 0;
  // The version stays the same for as long as the rank's threads stay in the same waits.
  std::uint64_t version = 0;
  // Whether only the end of one of the waits can make the rank call MPI again.
  bool is_blocked = false;
  // The rank is not blocked, but would be if its polling loop were proved endless.
  bool is_polling = false;
  // How many choices of its plan the rank has yet to make. Until it has none, it may be waiting only for the plan.
  Count choices_left = 0;
  bool is_finalizing = false;
  // The rank counts as blocked only because its other threads may not call MPI.
  bool disregards_threads = false;
  // `collectives` does not have all communicators.
  bool omits_communicators = false;
  std::vector<Wait> waits;
  std::vector<Traffic> traffic;
  // How many collectives the rank has started, by context.
  std::vector<std::pair<std::uint64_t, Count>> collectives;
  std::vector<HeldLocks> locks;
  std::vector<PendingMessage> messages;
  // The rank's last MPI calls, the latest first.
  std::vector<Location> history;
  // Where the main thread of a rank that does not wait is in its Python code.
  CodeStack python_stack;
};

}  // namespace strictmpi::protocol
