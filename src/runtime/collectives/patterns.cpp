#include "runtime/collectives/patterns.h"

#include <array>

#include "runtime/collectives/binomial_tree.h"

namespace strictmpi {

void add_tree_broadcast(Schedule& schedule, const Buffer& buffer, RankRange ranks, int root) {
  const int size = ranks.size();
  auto rank_at = [&](int node) { return ranks.begin + (root - ranks.begin + node) % size; };
  const BinomialTree tree((schedule.rank() - root + size) % size, size);
  if (!tree.is_root()) {
    schedule.receive(buffer, rank_at(tree.parent()));
    schedule.join();
  }
  for (const int child : tree.children_for_sending()) schedule.send(buffer, rank_at(child));
}

void add_broadcast(Schedule& schedule, const Buffer& buffer, int root) {
  if (!schedule.may_leave_early()) return add_tree_broadcast(schedule, buffer, schedule.arguments().everyone(), root);
  if (schedule.rank() != root) return schedule.receive(buffer, root);
  const int size = schedule.size();
  for (int distance = 1; distance < size; ++distance) schedule.send(buffer, (root + distance) % size);
}

Buffer add_reduce_to_first(Schedule& schedule, const Buffer& own, RankRange ranks, const Buffer* workspace) {
  const BinomialTree tree(schedule.rank() - ranks.begin, ranks.size());
  const BinomialTree::Nodes children = tree.children();

  // Each child's part becomes the result so far. The parts go into two buffers by turns, so that the last part lands in
  // the first buffer.
  std::array<Buffer, 2> buffers;
  if (workspace != nullptr) buffers[0] = *workspace;
  Buffer result = own;
  for (std::size_t child = 0; child < children.size(); ++child) {
    Buffer& buffer = buffers[(children.size() - 1 - child) % 2];
    if (!buffer.layout) buffer = schedule.scratch_like(own);
    schedule.receive(buffer, ranks.begin + children[child]);
    schedule.reduce(result, buffer);
    result = buffer;
  }
  tree.is_root() ? schedule.mark_final_reduction() : schedule.send(result, ranks.begin + tree.parent());
  schedule.join();
  return result;
}

void add_gather(Schedule& schedule, const Buffer& own, std::span<const Buffer> all, int root) {
  if (schedule.rank() != root) return schedule.send(own, root);
  if (!own.is_in_place) schedule.copy(own, all[root]);
  for (int rank = 0; rank < schedule.size(); ++rank) {
    if (rank != root) schedule.receive(all[rank], rank);
  }
}

void add_scatter(Schedule& schedule, const Buffers& all, const Buffer& own, int root) {
  if (schedule.rank() != root) return schedule.receive(own, root);
  if (!own.is_in_place) schedule.copy(all.by_rank[root], own);
  for (int rank = 0; rank < schedule.size(); ++rank) {
    if (rank != root) schedule.send(all.by_rank[rank], rank);
  }
}

// Each rank starts with a different peer, which spreads the load.
void add_exchange_with_others(Schedule& schedule, const Flow& sent, const Flow& received) {
  const int size = schedule.size();
  for (int distance = 1; distance < size; ++distance) {
    const int from = (schedule.rank() - distance + size) % size;
    const int to = (schedule.rank() + distance) % size;
    schedule.receive(received.part(from), from);
    schedule.send(sent.part(to), to);
  }
}

void add_delegation(Schedule& schedule, const Buffer& own, const Buffer& result, int rank) {
  schedule.send(own, rank);
  schedule.join();
  schedule.receive(result, rank);
}

void add_direct_exchange(Schedule& schedule) {
  const Flow& received = schedule.arguments().received;
  const Flow& sent = schedule.arguments().sent;
  for (int index = 0; index < received.size(); ++index)
    schedule.receive(received.part(index), received.edge(index).peer);
  for (int index = 0; index < sent.size(); ++index) schedule.send(sent.part(index), sent.edge(index).peer);
}

}  // namespace strictmpi
