// Tests the wait-for graph and its cycles: against a simple model on random wait states, and on wait states whose
// packet counts are inconsistent.

#include "monitor/hangs/wait_graph.h"

#include <set>

#include "monitor/hangs/cycles.h"
#include "property.h"

namespace strictmpi::monitor {
namespace {

protocol::WaitForEdge receive_from(RankSet ranks) {
  protocol::WaitForEdge wait_edge;
  wait_edge.kind = EdgeKind::kMessage;
  wait_edge.ranks = std::move(ranks);
  return wait_edge;
}

protocol::WaitState blocked_on(std::vector<std::vector<protocol::WaitForEdge>> alternatives) {
  protocol::WaitState wait_state;
  wait_state.is_blocked = true;
  wait_state.waits = {{{}, std::move(alternatives)}};
  return wait_state;
}

WaitStates random_wait_states(int size) {
  WaitStates wait_states;
  for (int rank = 0; rank < size; ++rank) {
    if (pick(0, 9) == 0) continue;
    std::vector<std::vector<protocol::WaitForEdge>> alternatives(pick(1, 2));
    for (auto& wait_edges : alternatives) {
      for (int count = pick(1, 2); count > 0; --count) {
        const int source = pick(0, size - 1);
        wait_edges.push_back(receive_from({source, pick(0, 2) == 0 ? pick(0, size - 1) : source}));
      }
    }
    wait_states[rank] = blocked_on(alternatives);
  }
  return wait_states;
}

// The reference model, which frees ranks one at a time until no more can go on.
Ranks stuck_by_model(const WaitStates& wait_states) {
  std::set<int> stuck;
  for (const auto& [rank, wait_state] : wait_states) stuck.insert(rank);
  auto can_be_met = [&](const protocol::WaitForEdge& wait_edge) {
    return std::ranges::any_of(wait_edge.ranks.list(), [&](int source) { return !stuck.contains(source); });
  };
  for (std::size_t pass = 0; pass < wait_states.size(); ++pass) {
    for (const auto& [rank, wait_state] : wait_states) {
      for (const auto& wait_edges : wait_state.waits.front().alternatives) {
        if (std::ranges::all_of(wait_edges, can_be_met)) stuck.erase(rank);
      }
    }
  }
  return {stuck.begin(), stuck.end()};
}

TEST(WaitGraph, FindsTheRanksThatNothingReleasesAndACycleAmongThem) {
  expect_property(500, [] {
    const WaitStates wait_states = random_wait_states(pick(1, 9));
    const WaitGraph graph(wait_states);
    RC_ASSERT(graph.stuck().list() == stuck_by_model(wait_states));

    Edges edges;
    for (const int rank : graph.stuck().list()) edges[rank] = graph.blockers(rank);
    const std::vector<RankSet> components = strongly_connected_components(edges);
    RC_ASSERT(components.empty() == graph.stuck().empty());
    if (!components.empty()) RC_ASSERT(is_closed(components.front(), edges));
    for (const RankSet& component : components) {
      const Ranks cycle = cycle_in(component, edges);
      for (std::size_t index = 0; index < cycle.size(); ++index) {
        RC_ASSERT(edges.at(cycle[index]).contains(cycle[(index + 1) % cycle.size()]));
      }
    }
  });
}

TEST(WaitGraph, ProvesNothingWhileAPacketIsInFlightOrAWaitStateIsOld) {
  WaitStates wait_states{{0, blocked_on({{receive_from({1})}})}, {1, blocked_on({{receive_from({0})}})}};
  wait_states[0].traffic = {{.peer = 1, .sent = 5, .received = 0}};
  for (const std::uint32_t received : {0, 4, 5, 6}) {
    wait_states[1].traffic = {{.peer = 0, .sent = 0, .received = received}};
    EXPECT_EQ(WaitGraph(wait_states).stuck().empty(), received != 5);
  }
}

}  // namespace
}  // namespace strictmpi::monitor
