#include "runtime/collectives/patterns.h"

#include <bit>

namespace strictmpi {

void add_broadcast(Schedule& schedule, const Buffer& buffer, int root) {
  const int size = schedule.size();
  if (schedule.may_leave_early()) {
    if (schedule.rank() != root) return schedule.receive(buffer, root);
    for (int distance = 1; distance < size; ++distance) schedule.send(buffer, (root + distance) % size);
    return;
  }
  const int place = (schedule.rank() - root + size) % size;
  const int reach = place == 0 ? static_cast<int>(std::bit_ceil<unsigned>(size)) : place & -place;
  if (place != 0) {
    schedule.receive(buffer, (place - reach + root) % size);
    schedule.join();
  }
  for (int distance = reach / 2; distance > 0; distance /= 2) {
    if (place + distance < size) schedule.send(buffer, (place + distance + root) % size);
  }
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
