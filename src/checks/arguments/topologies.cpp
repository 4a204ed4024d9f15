#include "checks/arguments/topologies.h"

#include <climits>
#include "checks/arguments/values.h"
#include "checks/common/pedantic.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"

namespace strictmpi::checks {

Comm& with_topology(Comm& comm, TopologyKind kind, Name name) {
  static constexpr const char* kConstructors[] = {"MPI_Cart_create, MPI_Graph_create, MPI_Dist_graph_create",
                                                  "MPI_Cart_create", "MPI_Graph_create", "MPI_Dist_graph_create"};
  if (comm.topology && (kind == TopologyKind::kNone || kind == comm.topology->kind)) return comm;
  refuse(problem::TopologyMissing{name.text(), comm.label(), kConstructors[static_cast<int>(kind)], comm.made()});
}

void has_nodes(const Comm& comm, Count nodes) {
  if (nodes > comm.size()) refuse(problem::TopologyTooLarge{nodes, comm.label(), comm.size()});
}

void can_be_balanced(Count nodes, const Counts& sizes) {
  Count product = 1;
  for (const Count size : sizes) product = checked_multiply(product, std::max<Count>(size, 1));
  const bool fits = std::ranges::count(sizes, 0) > 0 ? nodes % product == 0 : nodes == product;
  if (!fits) refuse(problem::TopologyIndivisible{nodes, product});
}

void shifts_somewhere(Count displacement) {
  if (is_pedantic && displacement == 0) report(problem::TopologyZeroShift{});
}

Counts coordinates(Counts values, const Grid& grid, Name name) {
  for (Count index = 0; index < std::ssize(values); ++index) {
    if (grid.periods[index] == 0) in_range(values[index], 0, grid.sizes[index] - 1, name[index], ErrorClass::kArg);
  }
  return values;
}

Counts graph_ends(Counts ends, Name name) {
  for (Count index = 0; index < std::ssize(ends); ++index) {
    in_range(ends[index], index == 0 ? 0 : ends[index - 1], INT_MAX, name[index], ErrorClass::kArg);
  }
  return ends;
}

Ranks graph_edges(Ranks edges, Count nodes, Name name) {
  for (Count index = 0; index < std::ssize(edges); ++index)
    in_range(edges[index], 0, nodes - 1, name[index], ErrorClass::kRank);
  return edges;
}

Buffers used_blocks(Buffers blocks, const Neighbours& neighbours) {
  for (int block = 0; block < neighbours.size(); ++block) {
    if (neighbours.ranks[block] == kProcNull) blocks.by_rank[block].count = 0;
  }
  return blocks;
}

}  // namespace strictmpi::checks
