#include "runtime/collectives/patterns.h"

#include <array>
#include <bit>

namespace strictmpi {

void add_tree_broadcast(Schedule& schedule, const Buffer& buffer, RankRange ranks, int root) {
  const int size = ranks.end - ranks.begin;
  auto rank_at = [&](int place) { return ranks.begin + (root - ranks.begin + place) % size; };
  const int place = (schedule.rank() - root + size) % size;
  const int reach = place == 0 ? static_cast<int>(std::bit_ceil<unsigned>(size)) : place & -place;
  if (place != 0) {
    schedule.receive(buffer, rank_at(place - reach));
    schedule.join();
  }
  for (int distance = reach / 2; distance > 0; distance /= 2) {
    if (place + distance < size) schedule.send(buffer, rank_at(place + distance));
  }
}

void add_broadcast(Schedule& schedule, const Buffer& buffer, int root) {
  if (!schedule.may_leave_early()) return add_tree_broadcast(schedule, buffer, schedule.arguments().everyone(), root);
  if (schedule.rank() != root) return schedule.receive(buffer, root);
  const int size = schedule.size();
  for (int distance = 1; distance < size; ++distance) schedule.send(buffer, (root + distance) % size);
}

Buffer add_reduce_to_first(Schedule& schedule, const Buffer& own, RankRange ranks, const Buffer* workspace) {
  const int rank = schedule.rank();
  const int place = rank - ranks.begin;
  const int reach = place == 0 ? ranks.end - ranks.begin : place & -place;
  Ranks children;
  for (int distance = 1; distance < reach && rank + distance < ranks.end; distance *= 2)
    children.push_back(rank + distance);

  // Each child's part becomes the result so far. The parts go into two buffers by turns, so that the last part lands in
  // the first buffer.
  std::array<Buffer, 2> buffers;
  if (workspace != nullptr) buffers[0] = *workspace;
  Buffer result = own;
  for (std::size_t child = 0; child < children.size(); ++child) {
    Buffer& buffer = buffers[(children.size() - 1 - child) % 2];
    if (!buffer.layout) buffer = schedule.scratch_like(own);
    schedule.receive(buffer, children[child]);
    schedule.reduce(result, buffer);
    result = buffer;
  }
  place == 0 ? schedule.mark_final_reduction() : schedule.send(result, rank - reach);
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

Ref<Schedule> direct_exchange(CollectiveArguments arguments) {
  auto schedule = make_ref<Schedule>(std::move(arguments));
  const Flow& received = schedule->arguments().received;
  const Flow& sent = schedule->arguments().sent;
  for (int index = 0; index < received.size(); ++index)
    schedule->receive(received.part(index), received.edge(index).peer);
  for (int index = 0; index < sent.size(); ++index) schedule->send(sent.part(index), sent.edge(index).peer);
  return schedule;
}

}  // namespace strictmpi
