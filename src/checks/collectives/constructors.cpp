#include "checks/collectives/constructors.h"

#include <map>
#include <numeric>

#include "checks/common/pedantic.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/collectives/movement.h"
#include "runtime/scheduler/scheduler.h"
#include "runtime/topologies/neighbourhoods.h"

namespace strictmpi::checks {
namespace {

using TagsInUse = std::vector<const TagInUse*>;

// The sums of all ranks add up to zero if both ends of each edge list it.
std::uint64_t balance_of_edges(const Comm& graph) {
  std::uint64_t sum = 0;
  for (const int destination : graph.topology->destinations.ranks) sum += hash_of(graph.rank(), destination);
  for (const int source : graph.topology->sources.ranks) sum -= hash_of(source, graph.rank());
  return sum;
}

// Parallel edges can be listed in any order.
std::map<int, Counts> sorted_weights_by_rank(const Ranks& ranks, const Counts& weights) {
  std::map<int, Counts> by_rank;
  for (std::size_t edge = 0; edge < ranks.size(); ++edge) by_rank[ranks[edge]].push_back(weights[edge]);
  for (auto& [rank, each] : by_rank) std::ranges::sort(each);
  return by_rank;
}

Buffers one_buffer_each(const Counts& values) {
  Buffers buffers;
  for (const Count& value : values) buffers.by_rank.push_back(Buffer::of_object(value));
  return buffers;
}

}  // namespace

void groups_agree(Comm& parent, const Members& group) {
  const OperationsOfCheck scope;
  const std::vector<std::uint64_t> digests = allgather_values(group.digest(), {parent});
  if (parent.is_inter()) {
    if (digests[parent.local_ranks().begin] != group.digest()) report(problem::CollectiveArgument{"group"});
    return;
  }
  if (group.size() == 0 || group.contains(job().self)) return;
  // The members have been compared with each other.
  if (digests[parent.members().rank_of(group[0])] != group.digest())
    report(problem::CollectiveGroup{job().self.index, group[0].index});
}

void weights_agree(Comm& graph) {
  const Neighbours& sources = graph.topology->sources;
  const Neighbours& destinations = graph.topology->destinations;
  const bool has_weights = graph.topology->is_weighted && sources.weights.size() == sources.ranks.size() &&
                           destinations.weights.size() == destinations.ranks.size();
  const OperationsOfCheck scope;
  // A rank without weights spoils the balance, as does an edge that only one end lists.
  const std::vector<std::uint64_t> balances = allgather_values(has_weights ? balance_of_edges(graph) : 1, {graph});
  if (std::reduce(balances.begin(), balances.end()) != 0) return;

  const Counts theirs(sources.size());
  run(neighbour_exchange(one_buffer_each(destinations.weights), one_buffer_each(theirs), graph)).throw_if_failed();
  const std::map<int, Counts> at_sources = sorted_weights_by_rank(sources.ranks, theirs);
  for (const auto& [source, own] : sorted_weights_by_rank(sources.ranks, sources.weights)) {
    const auto [here, there] = std::ranges::mismatch(own, at_sources.at(source));
    if (here != own.end()) return report(problem::TopologyWeights{source, graph.rank(), *there, *here});
  }
}

bool are_all_pedantic(const Comm& comm) {
  return is_pedantic && std::ranges::all_of(comm.whole().peers(), is_in_own_job);
}

void freed_by_all(Comm& comm) {
  if (!are_all_pedantic(comm)) return;
  const OperationsOfCheck scope;
  run(barrier_on({.comm = comm, .essential = RankRange()})).throw_if_failed();
}

TagInUse::TagInUse(const Members& group, std::uint64_t tag) : tag_(tag) {
  // The call of a process outside the group is local.
  if (!group.contains(job().self)) return;
  auto& in_use = singleton<TagsInUse>();
  const auto other = std::ranges::find(in_use, tag_, &TagInUse::tag_);
  if (other != in_use.end()) report(problem::ThreadSameTag{current_function(), (*other)->call_});
  in_use.push_back(this);
}

TagInUse::~TagInUse() {
  std::erase(singleton<TagsInUse>(), this);
}

}  // namespace strictmpi::checks
