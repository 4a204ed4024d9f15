#include "runtime/collectives/inter.h"

#include "runtime/collectives/patterns.h"

namespace strictmpi {
namespace {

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

// Reduces the remote group's data from the last rank down, since an operation writes to its right operand.
void add_remote_reduction(Schedule& schedule, const Buffer& result) {
  const RankRange remote = schedule.arguments().comm.remote_ranks();
  const Buffer spare = schedule.scratch_like(result);
  schedule.receive(result, remote.end - 1);
  for (int rank = remote.end - 2; rank >= remote.begin; --rank) {
    schedule.receive(spare, rank);
    schedule.reduce(spare, result);
  }
  schedule.join();
}

void add_sharing(Schedule& schedule, const Buffer& result, const Buffer& output, const Counts& counts) {
  const RankRange local = schedule.arguments().comm.local_ranks();
  Count first = 0;
  for (int rank = local.begin; rank < local.end; ++rank) {
    const Buffer share = counts.empty() ? result : result.slice(first, counts[rank - local.begin]);
    first += counts.empty() ? 0 : counts[rank - local.begin];
    if (rank == local.begin) {
      schedule.copy(share, output);
    } else {
      schedule.send(share, rank);
    }
  }
}

}  // namespace

Flow inter::to_each(const Buffer& buffer, const Comm& comm) {
  return {comm.remote_ranks(), buffer};
}

Flow inter::by_rank(const Buffers& buffers, const Comm& comm) {
  return Flow(buffers.by_rank, comm.remote_ranks().begin);
}

Ref<Schedule> inter::from_root(Flow roots_flow, const Buffer& own, int root, Comm& comm) {
  CollectiveArguments arguments = rooted_arguments(root, comm);
  if (root == kRoot) arguments.sent = std::move(roots_flow);
  if (root >= 0) arguments.received = {RankRange::only(arguments.root), own};
  arguments.essential = arguments.received.peers;
  return direct_exchange(std::move(arguments));
}

Ref<Schedule> inter::to_root(const Buffer& own, Flow roots_flow, int root, Comm& comm) {
  return direct_exchange(arguments_to_root(own, std::move(roots_flow), root, comm));
}

Ref<Schedule> inter::exchange(Flow sent, const Buffers& received, Comm& comm) {
  return direct_exchange(
      {.comm = comm, .sent = std::move(sent), .received = by_rank(received, comm), .essential = comm.remote_ranks()});
}

Ref<Schedule> inter::reduce(const Buffer& input, const Buffer& output, int root, const Reduction& reduction) {
  CollectiveArguments arguments = arguments_to_root(input, to_each(output, reduction.comm), root, reduction.comm);
  if (root != kProcNull) arguments.op = reduction.op;
  auto schedule = make_ref<Schedule>(std::move(arguments), &reduction.type);
  if (root == kRoot) add_remote_reduction(*schedule, output);
  if (root >= 0) schedule->send(input, schedule->arguments().root);
  return schedule;
}

// The first rank of each group reduces for the other. The two ranks take turns, since a send holds up the steps after
// it.
[[gnu::noinline]] Ref<Schedule> inter::reduce_and_share(const Buffer& input, const Buffer& output, const Counts& counts,
                                                        const Reduction& reduction) {
  Comm& comm = reduction.comm;
  const int other_leader = comm.remote_ranks().begin;
  CollectiveArguments arguments{.comm = comm,
                                .sent = {RankRange::only(other_leader), input},
                                .op = reduction.op,
                                .essential = comm.remote_ranks()};
  if (comm.rank() == 0) arguments.received = to_each(input, comm);
  auto schedule = make_ref<Schedule>(std::move(arguments), &reduction.type);
  if (comm.rank() != 0) {
    schedule->send(input, other_leader);
    schedule->receive(output, comm.local_ranks().begin);
    return schedule;
  }
  const Buffer result = schedule->scratch_like(input);
  if (comm.is_first_group()) schedule->send(input, other_leader);
  add_remote_reduction(*schedule, result);
  if (!comm.is_first_group()) schedule->send(input, other_leader);
  add_sharing(*schedule, result, output, counts);
  return schedule;
}

}  // namespace strictmpi
