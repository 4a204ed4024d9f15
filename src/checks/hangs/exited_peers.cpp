#include "checks/hangs/exited_peers.h"

#include <algorithm>

#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/comm_constructors/connections.h"
#include "runtime/config/timeouts.h"
#include "runtime/lifecycle/exit.h"
#include "runtime/progress/engine.h"
#include "runtime/state/job.h"
#include "runtime/state/monitor_link.h"

namespace strictmpi::checks {
namespace {

// Returns a peer of the edge if all of its peers have exited. Collectives are skipped: other ranks can have finished
// one and exited while this rank still waits for a rank that has not.
std::optional<Peer> exited_peer_in(const WaitForEdge& edge) {
  if (edge.comm == nullptr || edge.kind == EdgeKind::kCollective) return std::nullopt;
  const Members& members = edge.comm->reached_on(edge.channel);
  for (int rank = edge.ranks.begin; rank < edge.ranks.end; ++rank) {
    if (engine().transport().presence(members[rank]) != Presence::kGone) return std::nullopt;
  }
  return members[edge.ranks.begin];
}

std::optional<Peer> exited_peer_in(const Alternatives& alternatives) {
  std::optional<Peer> exited;
  for (const WaitForEdges& edges : alternatives) {
    const auto unsatisfiable =
        std::ranges::find_if(edges, [](const WaitForEdge& edge) { return exited_peer_in(edge).has_value(); });
    if (unsatisfiable == edges.end()) return std::nullopt;
    exited = exited_peer_in(*unsatisfiable);
  }
  return exited;
}

[[noreturn]] void end_job(Problem problem) {
  report_ending(std::move(problem));
  end_job_for_finding();
}

}  // namespace

void end_job_if_peer_has_exited(const Wait& wait) {
  static Clock::time_point next_check;
  if (!job().has_dynamic_connections || Clock::now() < std::max(next_check, wait.since + timeout::kExitedPeersInterval))
    return;
  next_check = Clock::now() + timeout::kExitedPeersInterval;

  for (const Peer peer : connected_processes_of_other_jobs()) {
    if (engine().transport().presence(peer) == Presence::kDead) end_job(problem::ProcessOtherJobDied{peer.index});
  }
  // A peer's last packets have arrived by the time that it is seen to have exited, so the inbox is checked afterwards.
  const std::optional<Peer> exited = exited_peer_in(wait.edges());
  const bool can_progress = !engine().transport().peek().empty() || wait.is_done();
  if (exited && !can_progress) end_job(problem::ProcessGone{exited->index});
}

}  // namespace strictmpi::checks
