// run: -n 7
// run: -n 1
// Grids, graphs and distributed graphs, and the neighbourhood collectives on each.
#include <algorithm>
#include <numeric>

#include "forms.h"

namespace {

// What the neighbours send, in the order of the sources: their rank, and the place that this rank has in their list.
struct Arrival {
  int source;
  int place;
};

void check_neighbourhood(MPI_Comm comm, const std::vector<Arrival>& arrivals, int destinations) {
  const int most = std::max<int>(arrivals.size(), destinations) + 1;
  Ints gathered(most, -1);
  Ints exchanged(most, -1);
  for (std::size_t index = 0; index < arrivals.size(); ++index) {
    const auto [source, place] = arrivals[index];
    if (source == MPI_PROC_NULL) continue;
    gathered[index] = source;
    exchanged[index] = 100 * source + place;
  }

  Ints places(most);
  Ints out(most);
  std::iota(places.begin(), places.end(), 0);
  std::iota(out.begin(), out.end(), 100 * rank);
  const Numbers ones(Ints(most, 1));
  const Numbers in_order(places);
  for (int& place : places) place *= sizeof(int);
  const Numbers bytes(places);
  const std::vector<MPI_Datatype> types(most, MPI_INT);

  for (const Form form : kForms) {
    std::vector<Ints> in(5, Ints(most, -1));
    form.call(FORMS(Neighbor_allgather, Ineighbor_allgather), &rank, 1, MPI_INT, in[0].data(), 1, MPI_INT, comm);
    form.call(FORMS(Neighbor_allgatherv, Ineighbor_allgatherv), &rank, 1, MPI_INT, in[1].data(), ones, in_order,
              MPI_INT, comm);
    form.call(FORMS(Neighbor_alltoall, Ineighbor_alltoall), out.data(), 1, MPI_INT, in[2].data(), 1, MPI_INT, comm);
    form.call(FORMS(Neighbor_alltoallv, Ineighbor_alltoallv), out.data(), ones, in_order, MPI_INT, in[3].data(), ones,
              in_order, MPI_INT, comm);
    form.call(FORMS(Neighbor_alltoallw, Ineighbor_alltoallw), out.data(), ones, bytes, types.data(), in[4].data(), ones,
              bytes, types.data(), comm);
    CHECK(in == std::vector{gathered, gathered, exchanged, exchanged, exchanged});
  }
}

int kind_of(MPI_Comm comm) {
  int kind = 0;
  MPI_Topo_test(comm, &kind);
  return kind;
}

void dimensions_are_balanced() {
  Ints dims{0, 0, 0};
  MPI_Dims_create(72, 3, dims.data());
  CHECK(dims == Ints{6, 4, 3});
  dims = {0, 3, 0};
  MPI_Dims_create(6, 3, dims.data());
  CHECK(dims == Ints{2, 3, 1});
}

void a_row_is_a_ring(MPI_Comm grid, int columns) {
  MPI_Comm row;
  int length = 0;
  int is_periodic = 0;
  int position = -1;
  MPI_Cart_sub(grid, Ints{0, 1}.data(), &row);
  MPI_Cart_get(row, 1, &length, &is_periodic, &position);
  CHECK(length == columns && is_periodic && position == rank % columns);
  MPI_Comm_free(&row);
}

// The rows wrap round. In one of 1 or 2 ranks, both neighbours are the same rank.
void grid_with(int columns) {
  const Ints dims{size / columns, columns};
  const Ints periods{0, 1};
  MPI_Comm grid;
  int mapped = -1;
  MPI_Cart_map(MPI_COMM_WORLD, 2, dims.data(), periods.data(), &mapped);
  MPI_Cart_create(MPI_COMM_WORLD, 2, dims.data(), periods.data(), 1, &grid);
  CHECK(mapped == (rank < dims[0] * columns ? rank : MPI_UNDEFINED));
  CHECK((grid == MPI_COMM_NULL) == (mapped == MPI_UNDEFINED));
  if (grid == MPI_COMM_NULL) return;

  int dimensions = 0;
  Ints coordinates(2);
  MPI_Cartdim_get(grid, &dimensions);
  MPI_Cart_coords(grid, rank, 2, coordinates.data());
  CHECK(kind_of(grid) == MPI_CART && dimensions == 2 && coordinates == Ints{rank / columns, rank % columns});
  auto beside = [&](int step) {
    int found = -1;
    MPI_Cart_rank(grid, Ints{coordinates[0], coordinates[1] + step}.data(), &found);
    return found;
  };
  CHECK(beside(-2 * columns) == rank);

  int up = 0;
  int down = 0;
  MPI_Cart_shift(grid, 0, 1, &up, &down);
  CHECK(up == (coordinates[0] == 0 ? MPI_PROC_NULL : rank - columns));
  CHECK(down == (coordinates[0] == dims[0] - 1 ? MPI_PROC_NULL : rank + columns));

  MPI_Comm copy;
  MPI_Comm_dup(grid, &copy);
  check_neighbourhood(copy, {{up, 1}, {down, 0}, {beside(-1), 3}, {beside(1), 2}}, 4);
  a_row_is_a_ring(grid, columns);
  MPI_Comm_free(&copy);
  MPI_Comm_free(&grid);
}

// Rank 0 is its centre.
void star() {
  Ints edges(size - 1);
  std::iota(edges.begin(), edges.end(), 1);
  const Ints neighbours = rank == 0 ? edges : Ints{0};
  edges.resize(2 * (size - 1), 0);
  Ints index(size);
  std::iota(index.begin(), index.end(), size - 1);
  MPI_Comm graph;
  int mapped = -1;
  MPI_Graph_map(MPI_COMM_WORLD, size, index.data(), edges.data(), &mapped);
  MPI_Graph_create(MPI_COMM_WORLD, size, index.data(), edges.data(), 0, &graph);
  CHECK(mapped == rank && kind_of(graph) == MPI_GRAPH);

  int nodes = 0;
  int count = 0;
  MPI_Graphdims_get(graph, &nodes, &count);
  Ints read_index(nodes);
  Ints read_edges(count);
  MPI_Graph_get(graph, nodes, count, read_index.data(), read_edges.data());
  CHECK(read_index == index && read_edges == edges);
  MPI_Graph_neighbors_count(graph, rank, &count);
  Ints read_neighbours(count);
  MPI_Graph_neighbors(graph, rank, count, read_neighbours.data());
  CHECK(read_neighbours == neighbours);

  std::vector<Arrival> arrivals(count);
  for (int place = 0; place < count; ++place) arrivals[place] = {neighbours[place], std::max(rank - 1, 0)};
  check_neighbourhood(graph, arrivals, count);
  MPI_Comm_free(&graph);
}

// Each rank has two edges to the next one. The second ring is described by its last rank alone.
void directed_rings() {
  const Ints previous(2, (rank + size - 1) % size);
  const Ints next(2, (rank + 1) % size);
  MPI_Comm rings[2];
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 2, previous.data(), MPI_UNWEIGHTED, 2, next.data(), MPI_UNWEIGHTED,
                                 MPI_INFO_NULL, 0, &rings[0]);
  Ints sources(size);
  std::iota(sources.begin(), sources.end(), 0);
  Ints destinations;
  for (const int source : sources) destinations.insert(destinations.end(), 2, (source + 1) % size);
  MPI_Dist_graph_create(MPI_COMM_WORLD, rank == size - 1 ? size : 0, sources.data(), Ints(size, 2).data(),
                        destinations.data(), Ints(2 * size, 5).data(), MPI_INFO_NULL, 0, &rings[1]);

  for (MPI_Comm& ring : rings) {
    int in = 0;
    int out = 0;
    int is_weighted = -1;
    MPI_Dist_graph_neighbors_count(ring, &in, &out, &is_weighted);
    CHECK(kind_of(ring) == MPI_DIST_GRAPH && in == 2 && out == 2 && is_weighted == &ring - rings);
    std::vector<Ints> lists(4, Ints{5 - is_weighted, 5 - is_weighted});
    MPI_Dist_graph_neighbors(ring, 2, lists[0].data(), lists[1].data(), 2, lists[2].data(), lists[3].data());
    CHECK(lists == std::vector{previous, {5, 5}, next, {5, 5}});
    check_neighbourhood(ring, {{previous[0], 0}, {previous[0], 1}}, 2);
    MPI_Comm_free(&ring);
  }
}

void hardware_splits_keep_the_host_together() {
  MPI_Info resources;
  int keys = 0;
  MPI_Get_hw_resource_info(&resources);
  MPI_Info_get_nkeys(resources, &keys);
  CHECK(keys > 0);
  MPI_Info_set(resources, "mpi_hw_resource_type", "mpi_shared_memory");
  for (const int type : {MPI_COMM_TYPE_SHARED, MPI_COMM_TYPE_HW_GUIDED, MPI_COMM_TYPE_RESOURCE_GUIDED}) {
    MPI_Comm host;
    int likeness = MPI_UNEQUAL;
    MPI_Comm_split_type(MPI_COMM_WORLD, type, 0, resources, &host);
    MPI_Comm_compare(host, is_on_one_host() ? MPI_COMM_WORLD : MPI_COMM_SELF, &likeness);
    CHECK(likeness == MPI_CONGRUENT);
    MPI_Comm_free(&host);
  }
  MPI_Info_free(&resources);
}

}  // namespace

int main() {
  start_mpi(MPI_THREAD_SINGLE);
  CHECK(kind_of(MPI_COMM_WORLD) == MPI_UNDEFINED);
  dimensions_are_balanced();
  for (int columns = 1; columns <= std::min(size, 3); ++columns) grid_with(columns);
  star();
  directed_rings();
  hardware_splits_keep_the_host_together();
  MPI_Finalize();
}
