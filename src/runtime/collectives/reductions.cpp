#include "runtime/collectives/reductions.h"

#include "runtime/collectives/halving.h"
#include "runtime/collectives/inter.h"
#include "runtime/collectives/patterns.h"

namespace strictmpi {
namespace {

// Every rank's data has to match that of `collector`, the rank where the data is combined.
CollectiveArguments arguments_of(const Reduction& reduction, const Buffer& own, int collector) {
  CollectiveArguments arguments{.comm = reduction.comm, .sent = {RankRange::only(collector), own}, .op = reduction.op};
  if (reduction.comm.rank() == collector) arguments.received = {arguments.everyone(), own};
  return arguments;
}

const Buffer& contribution(const Buffer& input, const Buffer& output) {
  return input.is_in_place ? output : input;
}

// The result so far for a range of ranks. An operation writes to its right operand, so two buffers take turns.
class Partial {
 public:
  // `workspace` is written to; `own` is not.
  Partial(Schedule& schedule, const Buffer& own, const Buffer& workspace) : schedule_(schedule), value_(workspace) {
    if (own.address != workspace.address) schedule.copy(own, workspace);
  }

  const Buffer& value() const { return value_; }

  // Receives from `rank` the partial result of the adjacent range, and combines it with this one.
  void absorb(int rank) {
    if (!spare_.layout) spare_ = schedule_.scratch_like(value_);
    schedule_.receive(spare_, rank);
    if (rank > schedule_.rank()) std::swap(value_, spare_);
    schedule_.reduce(spare_, value_);
  }

  void move_to(const Buffer& destination) {
    if (value_.address != destination.address) schedule_.copy(value_, destination);
  }

 private:
  Schedule& schedule_;
  Buffer value_;
  Buffer spare_;
};

void add_scan(Schedule& schedule, const Buffer& own, const Buffer& output) {
  const int rank = schedule.rank();
  Partial partial(schedule, own, output);
  for (int distance = 1; distance < schedule.size(); distance *= 2) {
    if (rank + distance < schedule.size()) schedule.send(output, rank + distance);
    if (rank >= distance) partial.absorb(rank - distance);
  }
}

// Each rank sends straight to the root, so that only the root waits.
void plan_direct_reduce(Schedule& schedule, const Buffer& own, const Buffer& output) {
  const int root = schedule.arguments().root;
  if (schedule.rank() != root) return schedule.send(own, root);
  Partial partial(schedule, own, output);
  for (int rank = root - 1; rank >= 0; --rank) partial.absorb(rank);
  for (int rank = root + 1; rank < schedule.size(); ++rank) partial.absorb(rank);
  partial.move_to(output);
}

void plan_reduce(Schedule& schedule, const Buffer& own, const Buffer& output) {
  if (schedule.may_leave_early()) return plan_direct_reduce(schedule, own, output);
  const int rank = schedule.rank();
  const int root = schedule.arguments().root;
  const bool keeps_result = rank == 0 && root == 0;
  const bool reduces_into_output = keeps_result && own.address != output.address;
  const Buffer result =
      add_reduce_to_first(schedule, own, schedule.arguments().everyone(), reduces_into_output ? &output : nullptr);
  if (keeps_result && result.address != output.address) schedule.copy(result, output);
  if (rank == 0 && root != 0) schedule.send(result, root);
  if (rank != 0 && root == rank) schedule.receive(output, 0);
}

[[gnu::noinline]] void plan_allreduce(Schedule& schedule, const Buffer& own, const Buffer& output) {
  const Butterfly butterfly(schedule.rank(), schedule.size());
  if (butterfly.sits_out()) return add_delegation(schedule, own, output, butterfly.companion());

  Partial partial(schedule, own, output);
  const bool has_companion = butterfly.companion() != kProcNull;
  if (has_companion) partial.absorb(butterfly.companion());
  for (int round = 0; round < butterfly.rounds(); ++round) {
    schedule.send(partial.value(), butterfly.partner(round));
    partial.absorb(butterfly.partner(round));
  }
  schedule.mark_final_reduction();
  partial.move_to(output);
  if (has_companion) schedule.send(output, butterfly.companion());
}

Buffers shares_of(const Buffer& whole, const Counts& counts) {
  Buffers shares;
  Count first = 0;
  for (const Count count : counts) {
    shares.by_rank.push_back(whole.slice(first, count));
    first += count;
  }
  return shares;
}

Ref<Schedule> reduce_and_share(const Buffer& own, const Buffer& output, const Counts& counts,
                               const Reduction& reduction, bool is_in_place) {
  const Buffer share = output.slice(0, counts[reduction.comm.rank()]);
  if (reduction.comm.is_inter()) return inter::reduce_scatter(own, shares_of(own, counts), share, reduction);
  CollectiveArguments arguments{.comm = reduction.comm,
                                .sent = Flow(shares_of(own, counts).by_rank),
                                .received = {{0, reduction.comm.size()}, share},
                                .op = reduction.op,
                                .is_in_place = is_in_place};
  auto schedule = make_ref<Schedule>(std::move(arguments), &reduction.type);
  const Buffer result = add_reduce_to_first(*schedule, own, schedule->arguments().everyone());
  add_scatter(*schedule, shares_of(result, counts), share, 0);
  return schedule;
}

Ref<Schedule> make_scan_schedule(const Buffer& own, const Reduction& reduction) {
  CollectiveArguments arguments = arguments_of(reduction, own, 0);
  arguments.essential = {0, reduction.comm.rank()};
  return make_ref<Schedule>(std::move(arguments), &reduction.type);
}

}  // namespace

Ref<Schedule> reduce(const Buffer& input, const Buffer& output, int root, const Reduction& reduction) {
  if (reduction.comm.is_inter()) return inter::reduce(input, output, root, reduction);
  const Buffer& own = contribution(input, output);
  CollectiveArguments arguments = arguments_of(reduction, own, root);
  arguments.root = root;
  arguments.essential = arguments.received.peers;
  auto schedule = make_ref<Schedule>(std::move(arguments), &reduction.type);
  schedule->piggyback_or_plan(own, output, own.bytes(), plan_reduce);
  return schedule;
}

STRICTMPI_HOT Ref<Schedule> allreduce(const Buffer& input, const Buffer& output, const Reduction& reduction) {
  if (reduction.comm.is_inter()) return inter::allreduce(input, output, reduction);
  const Buffer& own = contribution(input, output);
  CollectiveArguments arguments = arguments_of(reduction, own, 0);
  arguments.is_in_place = input.is_in_place;
  auto schedule = make_ref<Schedule>(std::move(arguments), &reduction.type);
  if (reduction.op.builtin && own.bytes() >= kSmallestHalvedBytes) {
    schedule->plan_with_fallback(own, output, plan_allreduce_by_halving, plan_allreduce);
  } else {
    schedule->piggyback_or_plan(own, output, own.bytes(), plan_allreduce);
  }
  return schedule;
}

// A rank whose share is empty need have no receive buffer, so the ranks may differ in MPI_IN_PLACE.
Ref<Schedule> reduce_scatter(const Buffer& input, const Buffer& output, const Counts& counts,
                             const Reduction& reduction) {
  return reduce_and_share(contribution(input, output), output, counts, reduction, false);
}

Ref<Schedule> reduce_scatter_block(const Buffer& input, const Buffer& output, Count count, const Reduction& reduction) {
  const Counts counts(reduction.comm.size(), count);
  return reduce_and_share(contribution(input, output), output, counts, reduction, input.is_in_place);
}

Ref<Schedule> scan(const Buffer& input, const Buffer& output, const Reduction& reduction) {
  const Buffer& own = contribution(input, output);
  auto schedule = make_scan_schedule(own, reduction);
  add_scan(*schedule, own, output);
  return schedule;
}

Ref<Schedule> exscan(const Buffer& input, const Buffer& output, const Reduction& reduction) {
  const Buffer& own = contribution(input, output);
  auto schedule = make_scan_schedule(own, reduction);
  const Buffer inclusive = schedule->scratch_like(own);
  add_scan(*schedule, own, inclusive);
  const int rank = schedule->rank();
  if (rank + 1 < schedule->size()) schedule->send(inclusive, rank + 1);
  if (rank > 0) schedule->receive(output, rank - 1);
  return schedule;
}

}  // namespace strictmpi
