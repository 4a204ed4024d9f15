#include "runtime/topologies/constructors.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <numeric>

#include "generated/catalogue.h"
#include "runtime/collectives/movement.h"
#include "runtime/comm_constructors/creation.h"
#include "runtime/topologies/neighbourhoods.h"

namespace strictmpi {
namespace {

constexpr std::size_t kMostValuesShown = 12;

// Returns text such as "dims = {2, 3}".
std::string describe(const char* parameter, const auto& values) {
  const std::span shown = std::span(values).first(std::min(values.size(), kMostValuesShown));
  return absl::StrCat(parameter, " = {", absl::StrJoin(shown, ", "), shown.size() < values.size() ? ", ...}" : "}");
}

// Returns collective arguments that require `arrays` to be equal on all ranks. A finding shows them as `text`.
CollectiveArguments arguments_comparing(Comm& parent, std::string text, const auto&... arrays) {
  const std::uint64_t key = hash_of(XXH3_64bits(arrays.data(), std::span(arrays).size_bytes())...);
  return {.comm = parent,
          .claim = std::make_shared<ComparedArguments>(
              ComparedArguments{key, std::move(text), false, ComparedArguments::make<problem::TopologyMismatch>})};
}

// Ranks are never reordered, but they have to agree on whether they may be.
Ref<Comm> comm_of_first(CollectiveArguments arguments, Count nodes, bool may_reorder) {
  arguments.setting = {"reorder", may_reorder};
  Ranks first(nodes);
  std::iota(first.begin(), first.end(), 0);
  const Members members = arguments.comm.members().including(first);
  return comm_of_members(std::move(arguments), members);
}

// Attaches a Cartesian topology. A message sent to the lower neighbour arrives there as coming from the upper one,
// which decides how blocks pair up where both neighbours are the same rank.
Ref<Comm> with_grid(Ref<Comm> comm, const Grid& grid) {
  if (!comm) return comm;
  Ranks neighbours;
  Ranks receive_order;
  for (int dimension = 0; dimension < std::ssize(grid.sizes); ++dimension) {
    for (const int distance : {-1, 1}) neighbours.push_back(grid.shifted(comm->rank(), dimension, distance));
    receive_order.insert(receive_order.end(), {2 * dimension + 1, 2 * dimension});
  }
  comm->topology = std::make_shared<Topology>(
      Topology{TopologyKind::kCartesian, Neighbours(neighbours, {}, receive_order), Neighbours(neighbours), grid});
  return comm;
}

Ref<Comm> distributed_graph(Comm& parent, bool is_weighted, const Hints& hints, bool may_reorder) {
  const CollectiveArguments arguments{
      .comm = parent,
      .setting = {"reorder", may_reorder},
      .claim = ComparedArguments::of<problem::TopologyMismatch>(is_weighted ? phrase::weights() : "MPI_UNWEIGHTED")};
  Ref<Comm> comm = comm_of_members(arguments, parent.members());
  comm->hints.update_from(hints);
  return comm;
}

void set_neighbours(Comm& comm, const WeightedRanks& sources, const WeightedRanks& destinations, bool is_weighted) {
  comm.topology = std::make_shared<Topology>(
      Topology{.kind = TopologyKind::kDistributedGraph,
               .sources = Neighbours(sources.ranks, sources.weights.value_or(Counts())),
               .destinations = Neighbours(destinations.ranks, destinations.weights.value_or(Counts())),
               .is_weighted = is_weighted});
}

struct Arc {
  int source;
  int destination;
  Count weight;
  // An arc is sent to each of its ends, which can be the same rank.
  Count is_for_source;
};

// Sends each rank its list in `outgoing`, and returns all the arcs that this rank receives.
std::vector<Arc> exchange_arcs(const std::vector<std::vector<Arc>>& outgoing, Comm& comm) {
  auto exchange = [&](const auto& sent, const auto& received) {
    auto as_buffers = [](const auto& lists) {
      Buffers buffers;
      for (const auto& list : lists)
        buffers.by_rank.push_back(Buffer::of_bytes(list.data(), std::span(list).size_bytes()));
      return buffers;
    };
    run(alltoall(as_buffers(sent), as_buffers(received), comm)).throw_if_failed();
  };
  std::vector<std::array<Count, 1>> sent_counts(comm.size());
  std::vector<std::array<Count, 1>> counts(comm.size());
  for (int rank = 0; rank < comm.size(); ++rank) sent_counts[rank] = {std::ssize(outgoing[rank])};
  exchange(sent_counts, counts);

  std::vector<std::vector<Arc>> incoming(comm.size());
  for (int rank = 0; rank < comm.size(); ++rank) incoming[rank].resize(counts[rank].front());
  exchange(outgoing, incoming);
  std::vector<Arc> arcs;
  for (const std::vector<Arc>& list : incoming) arcs.insert(arcs.end(), list.begin(), list.end());
  return arcs;
}

}  // namespace

Ref<Comm> cart_create(Comm& parent, const Grid& grid, bool may_reorder) {
  const std::string text = absl::StrCat(describe("dims", grid.sizes), " with ", describe("periods", grid.periods));
  return with_grid(comm_of_first(arguments_comparing(parent, text, grid.sizes, grid.periods), grid.size(), may_reorder),
                   grid);
}

Ref<Comm> cart_sub(Comm& parent, const Counts& kept) {
  const Grid& whole = parent.topology->grid;
  const Counts coordinates = whole.coordinates_of(parent.rank());
  Grid part;
  Count color = 0;
  for (std::size_t dimension = 0; dimension < kept.size(); ++dimension) {
    if (kept[dimension] == 0) {
      color = color * whole.sizes[dimension] + coordinates[dimension];
      continue;
    }
    part.sizes.push_back(whole.sizes[dimension]);
    part.periods.push_back(whole.periods[dimension]);
  }
  // Ranks that disagree must still get communicators that their grids fit.
  color = static_cast<Count>(hash_of(color, XXH3_64bits(kept.data(), std::span(kept).size_bytes())) >> 1);
  Ref<Comm> comm = comm_split(arguments_comparing(parent, describe("remain_dims", kept), kept), color, parent.rank());
  return comm->size() == part.size() ? with_grid(comm, part) : comm;
}

Ref<Comm> graph_create(Comm& parent, const Graph& graph, bool may_reorder) {
  const std::string text = absl::StrCat(describe("indx", graph.ends), " with ", describe("edges", graph.edges));
  Ref<Comm> comm =
      comm_of_first(arguments_comparing(parent, text, graph.ends, graph.edges), std::ssize(graph.ends), may_reorder);
  if (!comm) return comm;
  const Neighbours neighbours(graph.neighbours_of(comm->rank()));
  comm->topology = std::make_shared<Topology>(Topology{TopologyKind::kGraph, neighbours, neighbours, {}, graph});
  return comm;
}

Ref<Comm> dist_graph_create_adjacent(Comm& parent, const WeightedRanks& sources, const WeightedRanks& destinations,
                                     const Hints& hints, bool may_reorder) {
  const bool is_weighted = sources.weights || destinations.weights;
  Ref<Comm> comm = distributed_graph(parent, is_weighted, hints, may_reorder);
  set_neighbours(*comm, sources, destinations, is_weighted);
  // An edge that only one of its ends has given is reported here. The constructor still succeeds, since such an edge
  // harms only a neighbourhood collective.
  const Topology& topology = *comm->topology;
  run(barrier_on(neighbourhood_arguments(*comm, flow_with(topology.destinations, Buffer()),
                                         flow_with(topology.sources, Buffer()))));
  return comm;
}

Ref<Comm> dist_graph_create(Comm& parent, const Ranks& sources, const Counts& degrees,
                            const WeightedRanks& destinations, const Hints& hints, bool may_reorder) {
  Ref<Comm> comm = distributed_graph(parent, destinations.weights.has_value(), hints, may_reorder);
  std::vector<std::vector<Arc>> outgoing(comm->size());
  std::size_t next = 0;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    for (const std::size_t end = next + degrees[index]; next < end; ++next) {
      const int destination = destinations.ranks[next];
      const Count weight = destinations.weights ? (*destinations.weights)[next] : 1;
      outgoing[sources[index]].push_back({sources[index], destination, weight, true});
      outgoing[destination].push_back({sources[index], destination, weight, false});
    }
  }

  WeightedRanks in{{}, Counts()};
  WeightedRanks out{{}, Counts()};
  for (const Arc& arc : exchange_arcs(outgoing, *comm)) {
    WeightedRanks& side = arc.is_for_source != 0 ? out : in;
    side.ranks.push_back(arc.is_for_source != 0 ? arc.destination : arc.source);
    side.weights->push_back(arc.weight);
  }
  set_neighbours(*comm, in, out, destinations.weights.has_value());
  return comm;
}

}  // namespace strictmpi
