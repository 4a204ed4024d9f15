#include "monitor/hangs/deadlocks.h"

#include "generated/catalogue.h"
#include "monitor/hangs/wait_summary.h"

namespace strictmpi::monitor {
namespace {

constexpr std::size_t kMostLinksShown = 4;
// More ranks would not fit into the HTML report's picture of the graph.
constexpr std::size_t kMostRanksInGraph = 64;
constexpr std::size_t kMostHistories = 4;

Edges edges_of(const WaitGraph& graph) {
  Edges edges;
  for (const int rank : graph.stuck().list()) edges[rank] = graph.blockers(rank);
  return edges;
}

// "rank 0 waits for 2, which waits for 1, which waits for 0"
std::string describe_cycle(const RankSet& component, const Edges& edges) {
  const Ranks cycle = cycle_in(component, edges);
  if (cycle.size() == 1) return phrase::waits_for_itself(cycle[0]);
  std::string text = phrase::waits_for(cycle[0], cycle[1]);
  for (std::size_t index = 2; index < cycle.size(); ++index) {
    if (index == kMostLinksShown) return text + phrase::and_round_to(cycle[0]);
    text += phrase::which_waits_for(cycle[index]);
  }
  return text + phrase::which_waits_for(cycle[0]);
}

// Chooses ranks breadth first, so that the part of a large graph that is drawn is connected.
Ranks ranks_to_draw(const Ranks& ranks, const WaitGraph& graph) {
  const std::size_t most = std::min(ranks.size(), kMostRanksInGraph);
  Ranks drawn{ranks.front()};
  for (std::size_t next = 0; drawn.size() < most; ++next) {
    for (const int rank : next < drawn.size() ? graph.blockers(drawn[next]).list() : ranks) {
      if (drawn.size() < most && std::ranges::count(drawn, rank) == 0) drawn.push_back(rank);
    }
  }
  return drawn;
}

// Makes the finding. The ranks are listed set by set, each with the first set of `in_order` that contains it.
Finding describe(const Problem& problem, const std::vector<RankSet>& in_order, const WaitStates& wait_states,
                 const WaitGraph& graph, Symbolizer& symbolizer) {
  Ranks ranks;
  RankSet listed;
  for (const RankSet& set : in_order) {
    std::ranges::copy_if(set.list(), std::back_inserter(ranks), [&](int rank) { return !listed.contains(rank); });
    listed.add(set);
  }
  WaitSummary summary(wait_states, symbolizer);
  for (const int rank : ranks)
    summary.add_waits(rank,
                      [&](int own, const protocol::WaitForEdge& wait_edge) { return graph.blockers(own, wait_edge); });
  Finding finding = make_finding(problem, listed, summary.locations());

  std::vector<Location> history;
  for (const int rank : ranks_to_draw(ranks, graph)) {
    const protocol::WaitState& wait_state = wait_states.at(rank);
    if (finding.waits_for.size() < kMostHistories)
      history.insert(history.end(), wait_state.history.begin(), wait_state.history.end());
    finding.waits_for[rank] = wait_state.is_finalizing ? RankSet() : graph.blockers(rank);
  }
  finding.history = symbolizer.symbolize_history(history);
  return finding;
}

bool waits_for_buffering(const protocol::WaitState& wait_state) {
  auto has_standard_send = [](const std::vector<protocol::WaitForEdge>& alternative) {
    return std::ranges::count(alternative, EdgeKind::kReceiveOrBuffer, &protocol::WaitForEdge::kind) > 0;
  };
  return std::ranges::any_of(wait_state.waits, [&](const protocol::Wait& wait) {
    return std::ranges::any_of(wait.alternatives, has_standard_send);
  });
}

Finding deadlock_finding(const WaitStates& wait_states, Symbolizer& symbolizer) {
  const WaitGraph graph(wait_states);
  Edges edges = edges_of(graph);
  // A rank in MPI_Finalize waits for all others. Its edges are dropped, since they would close cycles that explain
  // nothing.
  RankSet finalizing;
  for (auto& [rank, awaited] : edges) {
    if (!wait_states.at(rank).is_finalizing) continue;
    finalizing.add(rank);
    awaited = {};
  }
  RankSet waiting;
  for (const int rank : graph.stuck().list()) {
    if (!wait_states.at(rank).is_finalizing) waiting.add(rank);
  }

  auto make = [&](const Problem& problem, const RankSet& at_fault) {
    return describe(problem, {at_fault, waiting, graph.stuck()}, wait_states, graph, symbolizer);
  };
  const bool may_pass = WaitGraph(wait_states, Collectives::kLeaveEarly).stuck().empty();
  const std::vector<RankSet> components = strongly_connected_components(edges);
  if (!components.empty()) {
    const std::string cycle = describe_cycle(components.front(), edges);
    // In a run in which no send is buffered, the cycle can be of that kind.
    RankSet senders;
    for (const int rank : components.front().list()) {
      if (waits_for_buffering(wait_states.at(rank))) senders.add(rank);
    }
    if (!senders.empty()) return make(problem::DeadlockBuffering{waiting, cycle}, senders);
    if (may_pass) return make(problem::DeadlockSynchronizing{waiting, cycle}, components.front());
    return make(problem::DeadlockCycle{waiting, cycle}, components.front());
  }

  // With no cycle, the ranks at fault are those that wait directly for a rank in MPI_Finalize.
  RankSet waiting_for_finalizing;
  RankSet awaited_finalizing;
  for (const auto& [rank, awaited] : edges) {
    for (const int other : awaited.list()) {
      if (!finalizing.contains(other)) continue;
      waiting_for_finalizing.add(rank);
      awaited_finalizing.add(other);
    }
  }
  return make(problem::DeadlockFinalized{waiting, awaited_finalizing, may_pass ? phrase::may_pass_elsewhere() : ""},
              waiting_for_finalizing);
}

}  // namespace

FindingMaker describe_deadlock(const SharedWaitStates& wait_states) {
  return [wait_states](Symbolizer& symbolizer) { return deadlock_finding(*wait_states, symbolizer); };
}

FindingMaker describe_buffering_cycle(const SharedWaitStates& wait_states) {
  return [wait_states](Symbolizer& symbolizer) {
    const WaitGraph graph(*wait_states);
    RankSet senders;
    for (const auto& [rank, wait_state] : *wait_states) {
      if (waits_for_buffering(wait_state)) senders.add(rank);
    }
    const Problem problem = problem::DeadlockBuffering{graph.stuck(), describe_cycle(graph.stuck(), edges_of(graph))};
    return describe(problem, {senders, graph.stuck()}, *wait_states, graph, symbolizer);
  };
}

}  // namespace strictmpi::monitor
