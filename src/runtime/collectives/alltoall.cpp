// The all-to-all collectives, which movement.h declares. Ranks exchange their parts directly, or by Bruck's algorithm
// if there are many ranks and the parts are small and equal.
#include "runtime/collectives/inter.h"
#include "runtime/collectives/movement.h"
#include "runtime/collectives/patterns.h"

namespace strictmpi {
namespace {

// With more ranks and smaller parts, a message to each rank costs more than passing the parts on does.
constexpr int kMostRanksForDirectAlltoall = 32;
constexpr Count kLargestRelayedPart = 256;

void plan_direct_alltoall(Schedule& schedule, const Buffer& /*input*/, const Buffer& /*output*/) {
  const CollectiveArguments& arguments = schedule.arguments();
  if (!arguments.is_in_place) {
    schedule.copy(arguments.sent.part(schedule.rank()), arguments.received.part(schedule.rank()));
    return add_exchange_with_others(schedule, arguments.sent, arguments.received);
  }
  Flow copies;
  for (const Buffer& part : arguments.sent.by_index) {
    schedule.copy(part, copies.by_index.emplace_back(schedule.scratch_bytes(part.bytes())));
  }
  add_exchange_with_others(schedule, copies, arguments.received);
}

// Returns the parts as one buffer, starting at `rank` and going up or down by `step`, with wrap-around.
Buffer rotated_parts(const Flow& flow, int rank, int step) {
  std::vector<Buffer> parts;
  parts.reserve(flow.size());
  for (int index = 0; index < flow.size(); ++index)
    parts.push_back(flow.part((rank + step * index + flow.size()) % flow.size()));
  return concatenate_buffers(parts);
}

// Divides `whole` into equal parts, and returns those whose index has `bit` set.
Buffer parts_with_bit(const Buffer& whole, int parts, int bit) {
  const Count part_bytes = whole.bytes() / parts;
  std::vector<Buffer> runs;
  for (int first = bit; first < parts; first += 2 * bit) {
    runs.push_back(whole.slice(first * part_bytes, std::min(bit, parts - first) * part_bytes));
  }
  return concatenate_buffers(runs);
}

// In Bruck's algorithm, a part makes one hop for each set bit of the distance to its destination.
void plan_relayed_alltoall(Schedule& schedule, const Buffer& /*input*/, const Buffer& /*output*/) {
  const int rank = schedule.rank();
  const int size = schedule.size();
  const Buffer outgoing = rotated_parts(schedule.arguments().sent, rank, 1);
  const Buffer by_distance = schedule.scratch_bytes(outgoing.bytes());
  const Buffer messages = schedule.scratch_bytes(outgoing.bytes() / 2);
  schedule.copy(outgoing, by_distance);
  for (int bit = 1; bit < size; bit *= 2) {
    const Buffer travelling = parts_with_bit(by_distance, size, bit);
    const Buffer arriving = messages.slice(0, travelling.bytes());
    schedule.receive(arriving, (rank - bit + size) % size);
    schedule.send(travelling, (rank + bit) % size);
    schedule.copy(arriving, travelling);
  }
  schedule.copy(by_distance, rotated_parts(schedule.arguments().received, rank, -1));
}

}  // namespace

Ref<Schedule> alltoall(const Buffers& outgoing, const Buffers& incoming, Comm& comm) {
  if (comm.is_inter()) return inter::exchange(inter::by_rank(outgoing, comm), incoming, comm);
  auto schedule =
      make_ref<Schedule>(CollectiveArguments{.comm = comm,
                                             .sent = Flow((outgoing.is_in_place ? incoming : outgoing).by_rank),
                                             .received = Flow(incoming.by_rank),
                                             .is_in_place = outgoing.is_in_place});
  const bool is_relayed = incoming.are_equal && comm.size() > kMostRanksForDirectAlltoall &&
                          incoming.by_rank.front().bytes() <= kLargestRelayedPart;
  schedule->plan_with_fallback({}, {}, is_relayed ? plan_relayed_alltoall : plan_direct_alltoall, plan_direct_alltoall);
  return schedule;
}

}  // namespace strictmpi
