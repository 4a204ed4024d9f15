#include "monitor/hangs/cycles.h"

#include <algorithm>

namespace strictmpi::monitor {
namespace {

// Tarjan's algorithm for strongly connected components.
class ComponentFinder {
 public:
  explicit ComponentFinder(const Edges& edges) : edges_(edges), nodes_(edges.empty() ? 0 : edges.rbegin()->first + 1) {
    for (const auto& [rank, awaited] : edges) {
      if (nodes_[rank].index == 0) visit(rank);
    }
  }

  std::vector<RankSet> components;

 private:
  struct NodeState {
    int index = 0;
    int lowlink = 0;
    bool is_on_stack = false;
  };

  void visit(int rank) {
    NodeState& own = nodes_[rank];
    ++last_index_;
    own = {last_index_, last_index_, true};
    stack_.push_back(rank);
    for (const RankRange run : edges_.at(rank).runs) {
      for (int next = run.begin; next < run.end; ++next) {
        if (nodes_[next].index == 0) visit(next);
        if (nodes_[next].is_on_stack) own.lowlink = std::min(own.lowlink, nodes_[next].lowlink);
      }
    }
    if (own.lowlink == own.index) pop_component(rank);
  }

  void pop_component(int root) {
    RankSet component;
    for (; nodes_[root].is_on_stack; stack_.pop_back()) {
      nodes_[stack_.back()].is_on_stack = false;
      component.add(stack_.back());
    }
    if (component.size() > 1 || edges_.at(root).contains(root)) components.push_back(std::move(component));
  }

  const Edges& edges_;
  std::vector<NodeState> nodes_;
  Ranks stack_;
  int last_index_ = 0;
};

}  // namespace

std::vector<RankSet> strongly_connected_components(const Edges& edges) {
  return ComponentFinder(edges).components;
}

bool is_closed(const RankSet& component, const Edges& edges) {
  RankSet reached = component;
  for (const int rank : component.list()) reached.add(edges.at(rank));
  return reached == component;
}

Ranks cycle_in(const RankSet& component, const Edges& edges) {
  const int start = component.lowest();
  std::map<int, int> reached_from;
  Ranks queue{start};
  for (std::size_t index = 0; !reached_from.contains(start); ++index) {
    const int rank = queue.at(index);
    for (const int next : edges.at(rank).list()) {
      if (component.contains(next) && reached_from.try_emplace(next, rank).second) queue.push_back(next);
    }
  }
  Ranks cycle;
  for (int rank = reached_from.at(start); rank != start; rank = reached_from.at(rank)) cycle.push_back(rank);
  cycle.push_back(start);
  std::ranges::reverse(cycle);
  return cycle;
}

}  // namespace strictmpi::monitor
