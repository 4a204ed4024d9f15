#include "runtime/collectives/inter.h"

#include "runtime/collectives/patterns.h"
#include "runtime/collectives/relays.h"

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

Flow by_remote_rank(const Buffers& buffers, const Comm& comm) {
  return Flow(buffers.by_rank, comm.remote_ranks().begin);
}

// Passes on what the leader has received to the rest of its group.
void add_local_broadcast(Schedule& schedule, const Buffer& buffer) {
  const RankRange local = schedule.arguments().comm.local_ranks();
  schedule.join();
  add_tree_broadcast(schedule, buffer, local, local.begin);
}

// Reduces within each group. The two leaders then swap their results, and each has the other's in `remote_result`.
void add_reduce_to_remote_leader(Schedule& schedule, const Buffer& input, const Buffer& remote_result) {
  const Comm& comm = schedule.arguments().comm;
  const Buffer local_result = add_reduce_to_first(schedule, input, comm.local_ranks());
  if (comm.rank() != 0) return;
  schedule.receive(remote_result, comm.remote_ranks().begin);
  schedule.send(local_result, comm.remote_ranks().begin);
}

void plan_inter_broadcast(Schedule& schedule, const Buffer& input, const Buffer& output) {
  const CollectiveArguments& arguments = schedule.arguments();
  if (arguments.root == schedule.rank()) return schedule.send(input, arguments.comm.remote_ranks().begin);
  if (arguments.comm.rank() == 0) schedule.receive(output, arguments.root);
  add_local_broadcast(schedule, output);
}

void plan_inter_gather(Schedule& schedule, const Buffer& own, const Buffer& /*output*/) {
  const CollectiveArguments& arguments = schedule.arguments();
  if (arguments.root == schedule.rank()) {
    add_gather_from_group(schedule, arguments.received.by_index, arguments.comm.remote_ranks());
  } else if (arguments.root != kProcNull) {
    add_gather_to_root(schedule, own, arguments.comm.local_ranks(), arguments.root);
  }
}

void plan_inter_scatter(Schedule& schedule, const Buffer& /*input*/, const Buffer& own) {
  const CollectiveArguments& arguments = schedule.arguments();
  if (arguments.root == schedule.rank()) {
    add_scatter_to_group(schedule, arguments.sent.by_index, arguments.comm.remote_ranks());
  } else if (arguments.root != kProcNull) {
    add_scatter_from_root(schedule, own, arguments.comm.local_ranks(), arguments.root);
  }
}

// The parts go to the remote leader, since only the remote group knows all their sizes.
void plan_inter_allgather(Schedule& schedule, const Buffer& own, const Buffer& whole) {
  const CollectiveArguments& arguments = schedule.arguments();
  const RankRange remote = arguments.comm.remote_ranks();
  add_gather_to_root(schedule, own, arguments.comm.local_ranks(), remote.begin);
  if (arguments.comm.rank() == 0) add_gather_from_group(schedule, arguments.received.by_index, remote);
  add_local_broadcast(schedule, whole);
}

void plan_inter_reduce_scatter(Schedule& schedule, const Buffer& input, const Buffer& own_share) {
  const RankRange local = schedule.arguments().comm.local_ranks();
  const RankRange others{local.begin + 1, local.end};
  const bool is_leader = schedule.rank() == local.begin;
  const Buffer result = schedule.scratch_bytes(is_leader ? input.bytes() : 0);
  add_reduce_to_remote_leader(schedule, input, result);
  if (!is_leader) return add_scatter_from_root(schedule, own_share, others, local.begin);

  std::vector<Buffer> shares;
  Count first = own_share.bytes();
  for (int rank = others.begin; rank < others.end; ++rank) {
    shares.push_back(result.slice(first, schedule.arguments().sent.part(rank).bytes()));
    first += shares.back().bytes();
  }
  schedule.copy(result.slice(0, own_share.bytes()), own_share);
  add_scatter_to_group(schedule, shares, others);
}

// The plan is its own fallback (relays.h).
Ref<Schedule> make_relaying_schedule(CollectiveArguments arguments, const Buffer& input, const Buffer& output,
                                     Schedule::Plan plan, Datatype* type = nullptr) {
  auto schedule = make_ref<Schedule>(std::move(arguments), type);
  schedule->plan_with_fallback(input, output, plan, plan);
  return schedule;
}

}  // namespace

CollectiveArguments inter::arguments_of_alltoall(const Buffers& outgoing, const Buffers& incoming, Comm& comm) {
  return {.comm = comm,
          .sent = by_remote_rank(outgoing, comm),
          .received = by_remote_rank(incoming, comm),
          .essential = comm.remote_ranks()};
}

Ref<Schedule> inter::broadcast(const Buffer& buffer, int root, Comm& comm) {
  auto schedule = make_ref<Schedule>(arguments_from_root(to_each(buffer, comm), buffer, root, comm));
  if (root == kProcNull) return schedule;
  const bool is_root = root == kRoot;
  schedule->piggyback_or_plan(is_root ? buffer : Buffer(), is_root ? Buffer() : buffer, buffer.bytes(),
                              plan_inter_broadcast);
  return schedule;
}

Ref<Schedule> inter::gather(const Buffer& own, const Buffers& all, int root, Comm& comm) {
  return make_relaying_schedule(arguments_to_root(own, by_remote_rank(all, comm), root, comm), own, {},
                                plan_inter_gather);
}

Ref<Schedule> inter::scatter(const Buffers& all, const Buffer& own, int root, Comm& comm) {
  return make_relaying_schedule(arguments_from_root(by_remote_rank(all, comm), own, root, comm), {}, own,
                                plan_inter_scatter);
}

Ref<Schedule> inter::allgather(const Buffer& own, const Buffers& all, Comm& comm) {
  CollectiveArguments arguments{.comm = comm,
                                .sent = to_each(own, comm),
                                .received = by_remote_rank(all, comm),
                                .essential = comm.remote_ranks()};
  return make_relaying_schedule(std::move(arguments), own, concatenate_buffers(all.by_rank), plan_inter_allgather);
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

[[gnu::noinline]] Ref<Schedule> inter::allreduce(const Buffer& input, const Buffer& output,
                                                 const Reduction& reduction) {
  Comm& comm = reduction.comm;
  CollectiveArguments arguments{.comm = comm,
                                .sent = {RankRange::only(comm.remote_ranks().begin), input},
                                .op = reduction.op,
                                .essential = comm.remote_ranks()};
  if (comm.rank() == 0) arguments.received = to_each(input, comm);
  auto schedule = make_ref<Schedule>(std::move(arguments), &reduction.type);
  add_reduce_to_remote_leader(*schedule, input, output);
  add_local_broadcast(*schedule, output);
  return schedule;
}

// A rank has to agree with the remote group on the whole input, and with its own group on the shares.
Ref<Schedule> inter::reduce_scatter(const Buffer& input, const Buffers& shares, const Buffer& own_share,
                                    const Reduction& reduction) {
  Comm& comm = reduction.comm;
  const int first = comm.local_ranks().begin;
  std::vector<Buffer> sent(comm.whole().size(), input);
  std::vector<Buffer> received = sent;
  std::ranges::copy(shares.by_rank, sent.begin() + first);
  std::fill_n(received.begin() + first, comm.size(), own_share);
  CollectiveArguments arguments{.comm = comm,
                                .sent = Flow(std::move(sent)),
                                .received = Flow(std::move(received)),
                                .op = reduction.op,
                                .essential = comm.remote_ranks()};
  return make_relaying_schedule(std::move(arguments), input, own_share, plan_inter_reduce_scatter, &reduction.type);
}

}  // namespace strictmpi
