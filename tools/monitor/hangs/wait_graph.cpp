#include "monitor/hangs/wait_graph.h"

#include <algorithm>
#include <set>

namespace strictmpi::monitor {
namespace {

// A monotone Boolean circuit. A node holds (is true) once enough of its inputs do: one for an OR, all for an AND.
class Circuit {
 public:
  int add_node(int inputs_needed) {
    nodes_.push_back({inputs_needed, {}});
    return static_cast<int>(nodes_.size()) - 1;
  }

  void connect(int input, int node) { nodes_[input].outputs.push_back(node); }

  void propagate() {
    std::vector<const Node*> holding;
    for (const Node& node : nodes_) {
      if (node.missing == 0) holding.push_back(&node);
    }
    for (std::size_t next = 0; next < holding.size(); ++next) {
      for (const int output : holding[next]->outputs) {
        if (--nodes_[output].missing == 0) holding.push_back(&nodes_[output]);
      }
    }
  }

  bool holds(int node) const { return nodes_[node].missing <= 0; }

 private:
  struct Node {
    int missing;
    std::vector<int> outputs;
  };

  std::vector<Node> nodes_;
};

protocol::Traffic traffic_with(const protocol::WaitState& wait_state, int peer) {
  const auto found = std::ranges::lower_bound(wait_state.traffic, peer, {}, &protocol::Traffic::peer);
  return found != wait_state.traffic.end() && found->peer == peer ? *found : protocol::Traffic{peer};
}

// Compares packet counts, which wrap around.
bool is_ahead(std::uint32_t count, std::uint32_t other) {
  return static_cast<std::int32_t>(count - other) > 0;
}

}  // namespace

std::set<int> consistently_blocked_ranks(const WaitStates& wait_states) {
  std::set<int> consistent;
  for (const auto& [rank, wait_state] : wait_states) {
    if (wait_state.is_blocked) consistent.insert(rank);
  }
  for (const auto& [rank, wait_state] : wait_states) {
    if (!wait_state.is_blocked) continue;
    for (const protocol::Traffic& ours : wait_state.traffic) {
      if (!consistent.contains(ours.peer)) continue;
      const protocol::Traffic theirs = traffic_with(wait_states.at(ours.peer), rank);
      if (is_ahead(ours.sent, theirs.received) || is_ahead(ours.received, theirs.sent)) consistent.erase(ours.peer);
    }
  }
  return consistent;
}

WaitGraph::WaitGraph(const WaitStates& wait_states, Collectives collectives)
    : wait_states_(wait_states), collectives_(collectives), stuck_(find_stuck()) {}

RankSet WaitGraph::absent_from(const protocol::WaitForEdge& collective) const {
  const RankSet& members = collectives_ == Collectives::kLeaveEarly ? collective.essential : collective.ranks;
  auto [position, is_new] = absent_.try_emplace({collective.context, collective.tag, members});
  if (!is_new) return position->second;

  auto shows_absence = [&](const std::pair<std::uint64_t, Count>& started) {
    return started.first == collective.context && started.second <= collective.tag;
  };
  for (const int member : members.list()) {
    const auto found = wait_states_.find(member);
    const bool is_absent = found != wait_states_.end() && std::ranges::any_of(found->second.collectives, shows_absence);
    if (is_absent) position->second.add(member);
  }
  return position->second;
}

RankSet WaitGraph::holders_of(const protocol::WaitForEdge& lock) const {
  const int target = lock.ranks.lowest();
  auto conflicts = [&](const protocol::HeldLocks& held) {
    const bool minds_shared = lock.kind == EdgeKind::kExclusiveLock;
    return held.window == lock.context &&
           (held.exclusive.contains(target) || (minds_shared && held.shared.contains(target)));
  };
  RankSet holders;
  for (const auto& [rank, wait_state] : wait_states_) {
    if (std::ranges::any_of(wait_state.locks, conflicts)) holders.add(rank);
  }
  return holders;
}

WaitGraph::Gate WaitGraph::gate_of(const protocol::WaitForEdge& wait_edge) const {
  switch (wait_edge.kind) {
    case EdgeKind::kMessage:
    case EdgeKind::kRemoteAccess:
      return {true, wait_edge.ranks};
    case EdgeKind::kCollective:
      return {false, absent_from(wait_edge)};
    case EdgeKind::kSharedLock:
    case EdgeKind::kExclusiveLock:
      return {false, holders_of(wait_edge)};
    default:
      return {false, wait_edge.ranks};
  }
}

// The circuit has a node for each blocked rank, alternative and gate. A node holds if its rank can go on, its
// alternative can be met, or its gate's condition is true.
RankSet WaitGraph::find_stuck() const {
  Circuit circuit;
  const int any_free_rank = circuit.add_node(0);
  std::map<int, int> node_of_rank;
  for (const int rank : consistently_blocked_ranks(wait_states_)) node_of_rank[rank] = circuit.add_node(1);

  std::map<Gate, int> node_of_gate;
  auto node_of = [&](const Gate& gate) {
    const auto [position, is_new] = node_of_gate.try_emplace(gate);
    if (!is_new) return position->second;
    position->second = circuit.add_node(gate.is_any ? 1 : gate.ranks.size());
    for (const int rank : gate.ranks.list()) {
      circuit.connect(node_of_rank.contains(rank) ? node_of_rank.at(rank) : any_free_rank, position->second);
    }
    return position->second;
  };

  for (const auto& [rank, rank_node] : node_of_rank) {
    for (const protocol::Wait& wait : wait_states_.at(rank).waits) {
      for (const std::vector<protocol::WaitForEdge>& alternative : wait.alternatives) {
        const int node = circuit.add_node(static_cast<int>(alternative.size()));
        circuit.connect(node, rank_node);
        for (const protocol::WaitForEdge& wait_edge : alternative) circuit.connect(node_of(gate_of(wait_edge)), node);
      }
    }
  }
  circuit.propagate();

  RankSet stuck;
  for (const auto& [rank, node] : node_of_rank) {
    if (!circuit.holds(node)) stuck.add(rank);
  }
  return stuck;
}

RankSet WaitGraph::blockers(int rank, const protocol::WaitForEdge& wait_edge) const {
  const Gate gate = gate_of(wait_edge);
  // A wildcard receive is not expected to be matched by the rank's own send, so the report leaves that rank out.
  const bool leaves_out_self = gate.is_any && gate.ranks.size() > 1;
  RankSet blockers;
  for (const int awaited : gate.ranks.list()) {
    if (!stuck_.contains(awaited) && gate.is_any) return {};
    if (stuck_.contains(awaited) && !(leaves_out_self && awaited == rank)) blockers.add(awaited);
  }
  return blockers;
}

RankSet WaitGraph::blockers(int rank) const {
  RankSet all;
  for (const protocol::Wait& wait : wait_states_.at(rank).waits) {
    for (const std::vector<protocol::WaitForEdge>& alternative : wait.alternatives) {
      for (const protocol::WaitForEdge& wait_edge : alternative) all.add(blockers(rank, wait_edge));
    }
  }
  return all;
}

}  // namespace strictmpi::monitor
