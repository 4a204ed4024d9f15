#include "runtime/collectives/movement.h"

#include "runtime/collectives/inter.h"
#include "runtime/collectives/patterns.h"

namespace strictmpi {
namespace {

// From this size of the average part on, the bytes matter more than the number of messages.
constexpr Count kSmallestDirectPart = 16 << 10;

Ref<Schedule> broadcast_on(const Buffer& buffer, int root, CollectiveArguments arguments) {
  const bool is_root = arguments.rank() == root;
  arguments.root = root;
  arguments.received = {RankRange::only(root), buffer};
  if (is_root) arguments.sent = {arguments.everyone(), buffer};
  auto plan = [](Schedule& schedule, const Buffer& input, const Buffer& output) {
    const int from = schedule.arguments().root;
    add_broadcast(schedule, schedule.rank() == from ? input : output, from);
  };
  auto schedule = make_ref<Schedule>(std::move(arguments));
  schedule->piggyback_or_plan(is_root ? buffer : Buffer(), is_root ? Buffer() : buffer, buffer.bytes(), plan);
  return schedule;
}

const Buffer& own_part(const Buffer& own, const Buffers& all, const Comm& comm) {
  return own.is_in_place ? all.by_rank[comm.whole_rank()] : own;
}

void plan_allgather(Schedule& schedule, const Buffer& own, const Buffer& whole) {
  const CollectiveArguments& arguments = schedule.arguments();
  add_gather(schedule, schedule.rank() == 0 ? own : arguments.sent.for_each, arguments.received.by_index, 0);
  schedule.join();
  add_broadcast(schedule, whole, 0);
}

void plan_direct_allgather(Schedule& schedule, const Buffer& own, const Buffer& /*whole*/) {
  const CollectiveArguments& arguments = schedule.arguments();
  if (!own.is_in_place) schedule.copy(own, arguments.received.part(schedule.rank()));
  add_exchange_with_others(schedule, arguments.sent, arguments.received);
}

}  // namespace

Ref<Schedule> barrier_on(CollectiveArguments arguments) {
  return make_ref<Schedule>(std::move(arguments));
}

STRICTMPI_HOT Ref<Schedule> barrier(Comm& comm) {
  return barrier_on({comm});
}

void barrier_until_all_agree(Comm& comm) {
  while (run(barrier(comm)).error) {
  }
}

Ref<Schedule> broadcast_from_first(const Buffer& buffer, CollectiveArguments arguments) {
  return broadcast_on(buffer, 0, std::move(arguments));
}

Ref<Schedule> broadcast(const Buffer& buffer, int root, Comm& comm, std::shared_ptr<const std::string> description) {
  if (comm.is_inter()) return inter::broadcast(buffer, root, comm);
  return broadcast_on(buffer, root,
                      {.comm = comm, .essential = RankRange::only(root), .description = std::move(description)});
}

Ref<Schedule> gather(const Buffer& own, const Buffers& all, int root, Comm& comm) {
  if (comm.is_inter()) return inter::gather(own, all, root, comm);
  const Flow gathered(all.by_rank);
  auto schedule = make_ref<Schedule>(CollectiveArguments{.comm = comm,
                                                         .sent = {RankRange::only(root), own_part(own, all, comm)},
                                                         .received = gathered,
                                                         .root = root,
                                                         .essential = gathered.peers});
  add_gather(*schedule, own, all.by_rank, root);
  return schedule;
}

Ref<Schedule> scatter(const Buffers& all, const Buffer& own, int root, Comm& comm) {
  if (comm.is_inter()) return inter::scatter(all, own, root, comm);
  auto schedule = make_ref<Schedule>(CollectiveArguments{.comm = comm,
                                                         .sent = Flow(all.by_rank),
                                                         .received = {RankRange::only(root), own_part(own, all, comm)},
                                                         .root = root,
                                                         .essential = RankRange::only(root)});
  add_scatter(*schedule, all, own, root);
  return schedule;
}

Ref<Schedule> allgather_on(const Buffer& own, const Buffers& all, CollectiveArguments arguments) {
  const Buffer& given = own_part(own, all, arguments.comm);
  arguments.sent = {arguments.everyone(), given};
  arguments.received = Flow(all.by_rank);
  arguments.is_in_place = own.is_in_place;
  auto schedule = make_ref<Schedule>(std::move(arguments));
  const Buffer whole = concatenate_buffers(all.by_rank);
  const bool is_large = whole.bytes() / schedule->size() >= kSmallestDirectPart;
  schedule->plan_with_fallback(own, whole, is_large ? plan_direct_allgather : plan_allgather, plan_allgather);
  return schedule;
}

Ref<Schedule> allgather(const Buffer& own, const Buffers& all, Comm& comm) {
  if (comm.is_inter()) return inter::allgather(own, all, comm);
  return allgather_on(own, all, {comm});
}

}  // namespace strictmpi
