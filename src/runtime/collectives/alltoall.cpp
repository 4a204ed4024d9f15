#include "runtime/collectives/inter.h"
#include "runtime/collectives/movement.h"
#include "runtime/collectives/patterns.h"

namespace strictmpi {
namespace {

// With more ranks and smaller parts, a message to each rank costs more than passing the parts on does.
constexpr int kMostRanksMetDirectly = 32;
constexpr Count kLargestRelayedPart = 256;

void plan_direct_alltoall(Schedule& schedule, const Buffer& /*input*/, const Buffer& /*output*/) {
  const Terms& terms = schedule.terms();
  if (!terms.is_in_place) {
    schedule.copy(terms.sent.part(schedule.rank()), terms.received.part(schedule.rank()));
    return add_exchange_with_others(schedule, terms.sent, terms.received);
  }
  Flow copies;
  for (const Buffer& part : terms.sent.by_index) {
    schedule.copy(part, copies.by_index.emplace_back(schedule.scratch_bytes(part.bytes())));
  }
  add_exchange_with_others(schedule, copies, terms.received);
}

// The parts of the ranks from this one on, a step at a time and round the end.
Buffer going_round(const Flow& flow, int rank, int step) {
  std::vector<Buffer> parts;
  parts.reserve(flow.size());
  for (int index = 0; index < flow.size(); ++index)
    parts.push_back(flow.part((rank + step * index + flow.size()) % flow.size()));
  return as_one(parts);
}

// Of equal parts, those whose index has the bit.
Buffer parts_with_bit(const Buffer& whole, int parts, int bit) {
  const Count part_bytes = whole.bytes() / parts;
  std::vector<Buffer> runs;
  for (int first = bit; first < parts; first += 2 * bit) {
    runs.push_back(whole.slice(first * part_bytes, std::min(bit, parts - first) * part_bytes));
  }
  return as_one(runs);
}

// Bruck's algorithm: a part travels its distance in one hop for each bit of that.
void plan_relayed_alltoall(Schedule& schedule, const Buffer& /*input*/, const Buffer& /*output*/) {
  const int rank = schedule.rank();
  const int size = schedule.size();
  const Buffer outgoing = going_round(schedule.terms().sent, rank, 1);
  const Buffer by_distance = schedule.scratch_bytes(outgoing.bytes());
  const Buffer arrivals = schedule.scratch_bytes(outgoing.bytes() / 2);
  schedule.copy(outgoing, by_distance);
  for (int bit = 1; bit < size; bit *= 2) {
    const Buffer travelling = parts_with_bit(by_distance, size, bit);
    const Buffer arriving = arrivals.slice(0, travelling.bytes());
    schedule.receive(arriving, (rank - bit + size) % size);
    schedule.send(travelling, (rank + bit) % size);
    schedule.copy(arriving, travelling);
  }
  schedule.copy(by_distance, going_round(schedule.terms().received, rank, -1));
}

}  // namespace

Ref<Schedule> alltoall(const Buffers& outgoing, const Buffers& incoming, Comm& comm) {
  if (comm.is_inter()) return inter::exchange(inter::by_rank(outgoing, comm), incoming, comm);
  auto schedule = make_ref<Schedule>(Terms{.comm = comm,
                                           .sent = Flow((outgoing.is_in_place ? incoming : outgoing).by_rank),
                                           .received = Flow(incoming.by_rank),
                                           .is_in_place = outgoing.is_in_place});
  const bool is_relayed = incoming.are_equal && comm.size() > kMostRanksMetDirectly &&
                          incoming.by_rank.front().bytes() <= kLargestRelayedPart;
  schedule->plan_with_fallback({}, {}, is_relayed ? plan_relayed_alltoall : plan_direct_alltoall, plan_direct_alltoall);
  return schedule;
}

}  // namespace strictmpi
