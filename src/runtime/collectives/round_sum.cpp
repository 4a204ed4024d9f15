#include "runtime/collectives/round_sum.h"

#include "runtime/collectives/consistency_round.h"

namespace strictmpi {

void RoundSum::set_payload(Bytes bytes) {
  // InlinedVector::assign would copy byte by byte.
  payload.resize(bytes.size());
  std::copy_n(bytes.data(), bytes.size(), payload.data());
}

void RoundSum::add(std::uint64_t their_fingerprint_sum, Bytes their_payload, const RoundClocks& their_clocks,
                   bool are_lower, const CollectiveArguments& arguments) {
  fingerprint_sum += their_fingerprint_sum;
  clocks.add(their_clocks);
  if (their_payload.empty()) return;
  if (payload.empty()) return set_payload(their_payload);
  if (!arguments.op || !arguments.op->builtin || arguments.sent.empty() || their_payload.size() != payload.size())
    return;
  const Layout* unit = arguments.sent.part(0).layout->unit();
  if (unit == nullptr || std::ssize(payload) > ConsistencyRound::kMaxPayloadBytes) return;

  const Operand operand = Operand::packed(*unit);
  const Count bytes = std::ssize(payload);
  const int elements = static_cast<int>(bytes) / operand.stride;
  if (are_lower)
    return reduce_elements(*arguments.op->builtin, operand, their_payload.data(), payload.data(), elements);
  std::byte higher[ConsistencyRound::kMaxPayloadBytes];
  copy_run(higher, their_payload.data(), bytes);
  reduce_elements(*arguments.op->builtin, operand, payload.data(), higher, elements);
  copy_run(payload.data(), higher, bytes);
}

void add_up(std::span<RoundSum* const> by_rank, const CollectiveArguments& arguments) {
  auto add_higher = [&](int rank, int higher) {
    const RoundSum& theirs = *by_rank[higher];
    by_rank[rank]->add(theirs.fingerprint_sum, theirs.payload, theirs.clocks, false, arguments);
  };
  const Butterfly butterfly(0, arguments.size());
  for (int pair = 0; pair < butterfly.pairs(); ++pair) add_higher(2 * pair, 2 * pair + 1);
  for (int distance = 1; distance < butterfly.places(); distance *= 2) {
    for (int place = 0; place < butterfly.places(); place += 2 * distance) {
      add_higher(butterfly.first_rank_at(place), butterfly.first_rank_at(place + distance));
    }
  }
}

}  // namespace strictmpi
