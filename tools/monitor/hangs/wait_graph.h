// The wait-for graph, which decides from the ranks' wait states which ranks are stuck (steps 2 and 4 in
// hang_detector.h).
//
// The graph is an AND-OR graph. A rank can go on if any alternative of any of its waits can be met, and an alternative
// can be met if all of its wait-for edges can. An edge needs any one of its ranks to go on (a receive), or all of them
// (a collective, say). Starting from the ranks that are not blocked, the analysis frees every rank that it can, and the
// rest are stuck.
//
// Whatever is unknown counts as able to go on: a rank with no wait state, or one whose packet counts show that its wait
// state may be out of date. Missing information can thus hide a deadlock, but not invent one.
#pragma once

#include <map>
#include <memory>

#include "runtime/protocol/wait_state.h"

namespace strictmpi::monitor {

// Keyed by the rank in the job.
using WaitStates = std::map<int, protocol::WaitState>;
// Shared ownership is for work in the background, which can outlast the snapshot.
using SharedWaitStates = std::shared_ptr<const WaitStates>;

// Returns the blocked ranks whose wait states are consistent with each other, with no packet in flight between them. A
// rank is left out if a peer has counted a packet that the rank's own wait state has not, since the rank may have moved
// on since.
std::set<int> consistently_blocked_ranks(const WaitStates& wait_states);

// The standard lets a collective wait only for the edge's essential ranks. Analysing with kLeaveEarly shows whether
// another MPI might let the program pass.
enum class Collectives { kSynchronize, kLeaveEarly };

// The constructor does the analysis. The wait states must outlive the graph.
class WaitGraph {
 public:
  explicit WaitGraph(const WaitStates& wait_states, Collectives collectives = Collectives::kSynchronize);

  // The ranks that can never go on.
  const RankSet& stuck() const { return stuck_; }

  // The ranks that the edge still waits for, whether stuck or not.
  RankSet awaited(const protocol::WaitForEdge& wait_edge) const { return gate_of(wait_edge).ranks; }
  // The stuck ranks that keep an edge of `rank` from ever being met. Returns an empty set if the edge can be met.
  RankSet blockers(int rank, const protocol::WaitForEdge& wait_edge) const;
  // The blockers of all edges of a stuck rank, which are its successors in the graph that cycles.h searches.
  RankSet blockers(int rank) const;

 private:
  // An edge reduced to its condition: any one of the ranks, or all of them, must be able to go on.
  struct Gate {
    bool is_any = false;
    RankSet ranks;

    // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the comparison with 0 that the compiler writes
    friend auto operator<=>(const Gate&, const Gate&) = default;
  };

  Gate gate_of(const protocol::WaitForEdge& wait_edge) const;
  // The ranks whose wait states show that they have not started the collective.
  RankSet absent_from(const protocol::WaitForEdge& collective) const;
  // The ranks that hold a conflicting RMA lock.
  RankSet holders_of(const protocol::WaitForEdge& lock) const;
  RankSet find_stuck() const;

  const WaitStates& wait_states_;
  const Collectives collectives_;
  // Caches absent_from(), since all ranks that wait in a collective ask the same question.
  mutable std::map<std::tuple<std::uint64_t, Count, RankSet>, RankSet> absent_;
  RankSet stuck_;
};

}  // namespace strictmpi::monitor
