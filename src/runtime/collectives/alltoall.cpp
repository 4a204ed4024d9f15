// The all-to-all collectives, which movement.h declares. Ranks exchange their parts directly, or by Bruck's algorithm
// if there are many ranks and the parts are small and equal.
#include "runtime/collectives/inter.h"
#include "runtime/collectives/movement.h"
#include "runtime/collectives/patterns.h"
#include "runtime/collectives/relays.h"

namespace strictmpi {
namespace {

// With more ranks, a message to each costs more than passing small parts on does.
constexpr int kMostRanksForDirectAlltoall = 32;

void plan_direct_alltoall(Schedule& schedule, const Buffer& /*input*/, const Buffer& /*output*/) {
  const CollectiveArguments& arguments = schedule.arguments();
  if (arguments.comm.is_inter()) return add_direct_exchange(schedule);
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

// On an intercommunicator, the parts for the two directions can differ in size.
Count largest_part(const CollectiveArguments& arguments) {
  return std::max(arguments.sent.part(0).bytes(), arguments.received.part(0).bytes());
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

// In Bruck's algorithm, a part makes one hop for each set bit of the distance to its destination. On an
// intercommunicator, both groups pass parts on, and the slots for a rank's own group stay empty.
void plan_relayed_alltoall(Schedule& schedule, const Buffer& /*input*/, const Buffer& /*output*/) {
  const int rank = schedule.rank();
  const int size = schedule.size();
  const Flow& sent = schedule.arguments().sent;
  const Flow& received = schedule.arguments().received;
  const Slots by_distance(schedule, size, largest_part(schedule.arguments()));
  const Buffer messages = schedule.scratch_bytes(by_distance.all().bytes() / 2);
  for (int index = 0; index < sent.size(); ++index)
    by_distance.pack(sent.part(index), (sent.edge(index).peer - rank + size) % size);
  for (int bit = 1; bit < size; bit *= 2) {
    const Buffer travelling = parts_with_bit(by_distance.all(), size, bit);
    const Buffer arriving = messages.slice(0, travelling.bytes());
    schedule.receive(arriving, (rank - bit + size) % size);
    schedule.send(travelling, (rank + bit) % size);
    schedule.copy(arriving, travelling);
  }
  for (int index = 0; index < received.size(); ++index)
    by_distance.unpack((rank - received.edge(index).peer + size) % size, received.part(index));
}

CollectiveArguments arguments_of_alltoall(const Buffers& outgoing, const Buffers& incoming, Comm& comm) {
  if (comm.is_inter()) return inter::arguments_of_alltoall(outgoing, incoming, comm);
  return {.comm = comm,
          .sent = Flow((outgoing.is_in_place ? incoming : outgoing).by_rank),
          .received = Flow(incoming.by_rank),
          .is_in_place = outgoing.is_in_place};
}

}  // namespace

Ref<Schedule> alltoall(const Buffers& outgoing, const Buffers& incoming, Comm& comm) {
  auto schedule = make_ref<Schedule>(arguments_of_alltoall(outgoing, incoming, comm));
  const bool is_relayed = incoming.are_equal && schedule->size() > kMostRanksForDirectAlltoall &&
                          largest_part(schedule->arguments()) <= kLargestRelayedPart;
  schedule->plan_with_fallback({}, {}, is_relayed ? plan_relayed_alltoall : plan_direct_alltoall, plan_direct_alltoall);
  return schedule;
}

}  // namespace strictmpi
