#include "runtime/collectives/inter.h"

#include "runtime/collectives/patterns.h"

namespace strictmpi {
namespace {

Flow to_each(const Buffer& buffer, const Comm& comm) {
  return {comm.remote_ranks(), buffer};
}

CollectiveArguments rooted_arguments(int root, Comm& comm) {
  CollectiveArguments arguments{.comm = comm, .root = root, .has_remote_root = true, .essential = RankRange()};
  if (root == kRoot) arguments.root = arguments.rank();
  if (root >= 0) arguments.root = comm.remote_ranks().begin + root;
  return arguments;
}

CollectiveArguments arguments_to_root(const Buffer& own, Flow roots_flow, int root, Comm& comm) {
  CollectiveArguments arguments = rooted_arguments(root, comm);
  if (root == kRoot) arguments.received = std::move(roots_flow);
  if (root >= 0) arguments.sent = {RankRange::only(arguments.root), own};
  arguments.essential = arguments.received.peers;
  return arguments;
}

CollectiveArguments arguments_from_root(Flow roots_flow, const Buffer& own, int root, Comm& comm) {
  CollectiveArguments arguments = rooted_arguments(root, comm);
  if (root == kRoot) arguments.sent = std::move(roots_flow);
  if (root >= 0) arguments.received = {RankRange::only(arguments.root), own};
  arguments.essential = arguments.received.peers;
  return arguments;
}

CollectiveArguments arguments_of_exchange(Flow sent, const Buffers& received, Comm& comm) {
  return {.comm = comm,
          .sent = std::move(sent),
          .received = inter::by_rank(received, comm),
          .essential = comm.remote_ranks()};
}

// Passes on what the leader has received to the rest of its group.
void add_local_broadcast(Schedule& schedule, const Buffer& buffer) {
  const RankRange local = schedule.arguments().comm.local_ranks();
  schedule.join();
  add_tree_broadcast(schedule, buffer, local, local.begin);
}

void add_local_scatter(Schedule& schedule, const Buffer& result, const Buffer& output, const Counts& counts) {
  const RankRange local = schedule.arguments().comm.local_ranks();
  if (schedule.rank() != local.begin) return schedule.receive(output, local.begin);
  schedule.copy(result.slice(0, counts[0]), output);
  Count first = counts[0];
  for (int rank = local.begin + 1; rank < local.end; ++rank) {
    const Count count = counts[rank - local.begin];
    schedule.send(result.slice(first, count), rank);
    first += count;
  }
}

}  // namespace

Flow inter::by_rank(const Buffers& buffers, const Comm& comm) {
  return Flow(buffers.by_rank, comm.remote_ranks().begin);
}

Ref<Schedule> inter::broadcast(const Buffer& buffer, int root, Comm& comm) {
  auto schedule = make_ref<Schedule>(arguments_from_root(to_each(buffer, comm), buffer, root, comm));
  if (root == kRoot) schedule->send(buffer, comm.remote_ranks().begin);
  if (root < 0) return schedule;
  if (comm.rank() == 0) schedule->receive(buffer, schedule->arguments().root);
  add_local_broadcast(*schedule, buffer);
  return schedule;
}

Ref<Schedule> inter::from_root(Flow roots_flow, const Buffer& own, int root, Comm& comm) {
  return direct_exchange(arguments_from_root(std::move(roots_flow), own, root, comm));
}

Ref<Schedule> inter::to_root(const Buffer& own, Flow roots_flow, int root, Comm& comm) {
  return direct_exchange(arguments_to_root(own, std::move(roots_flow), root, comm));
}

Ref<Schedule> inter::exchange(Flow sent, const Buffers& received, Comm& comm) {
  return direct_exchange(arguments_of_exchange(std::move(sent), received, comm));
}

// The parts go to the remote leader, since only the remote group knows all their sizes.
Ref<Schedule> inter::allgather(const Buffer& own, const Buffers& all, Comm& comm) {
  auto schedule = make_ref<Schedule>(arguments_of_exchange(to_each(own, comm), all, comm));
  const RankRange remote = comm.remote_ranks();
  for (int rank = remote.begin; comm.rank() == 0 && rank < remote.end; ++rank)
    schedule->receive(all.by_rank[rank - remote.begin], rank);
  schedule->send(own, remote.begin);
  add_local_broadcast(*schedule, concatenate_buffers(all.by_rank));
  return schedule;
}

Ref<Schedule> inter::reduce(const Buffer& input, const Buffer& output, int root, const Reduction& reduction) {
  Comm& comm = reduction.comm;
  CollectiveArguments arguments = arguments_to_root(input, to_each(output, comm), root, comm);
  if (root != kProcNull) arguments.op = reduction.op;
  auto schedule = make_ref<Schedule>(std::move(arguments), &reduction.type);
  if (root == kRoot) schedule->receive(output, comm.remote_ranks().begin);
  if (root < 0) return schedule;
  const Buffer result = add_reduce_to_first(*schedule, input, comm.local_ranks());
  if (comm.rank() == 0) schedule->send(result, schedule->arguments().root);
  return schedule;
}

[[gnu::noinline]] Ref<Schedule> inter::reduce_and_share(const Buffer& input, const Buffer& output, const Counts& counts,
                                                        const Reduction& reduction) {
  Comm& comm = reduction.comm;
  const int remote_leader = comm.remote_ranks().begin;
  CollectiveArguments arguments{.comm = comm,
                                .sent = {RankRange::only(remote_leader), input},
                                .op = reduction.op,
                                .essential = comm.remote_ranks()};
  if (comm.rank() == 0) arguments.received = to_each(input, comm);
  auto schedule = make_ref<Schedule>(std::move(arguments), &reduction.type);
  const Buffer local_result = add_reduce_to_first(*schedule, input, comm.local_ranks());
  Buffer remote_result = output;
  if (comm.rank() == 0) {
    if (!counts.empty()) remote_result = schedule->scratch_like(input);
    schedule->receive(remote_result, remote_leader);
    schedule->send(local_result, remote_leader);
  }
  counts.empty() ? add_local_broadcast(*schedule, output) : add_local_scatter(*schedule, remote_result, output, counts);
  return schedule;
}

}  // namespace strictmpi
