#include "runtime/collectives/tally.h"

#include "runtime/collectives/agreement.h"

namespace strictmpi {

void Tally::add(std::uint64_t their_balance, Bytes their_cargo, const VectorClock& their_past, bool are_lower,
                const Terms& terms) {
  balance += their_balance;
  past.add(their_past);
  if (their_cargo.empty()) return;
  if (cargo.empty()) return cargo.assign(their_cargo.begin(), their_cargo.end());
  if (!terms.op || !terms.op->builtin || terms.sent.empty() || their_cargo.size() != cargo.size()) return;
  const Layout* unit = terms.sent.part(0).layout->unit();
  if (unit == nullptr) return;

  const Operand operand = Operand::packed(*unit);
  const Count bytes = std::ssize(cargo);
  const int elements = static_cast<int>(bytes) / operand.stride;
  if (are_lower) return reduce_elements(*terms.op->builtin, operand, their_cargo.data(), cargo.data(), elements);
  std::byte higher[Agreement::kMaxCargoBytes];
  copy_run(higher, their_cargo.data(), bytes);
  reduce_elements(*terms.op->builtin, operand, cargo.data(), higher, elements);
  copy_run(cargo.data(), higher, bytes);
}

void add_up(std::span<Tally* const> by_rank, const Terms& terms) {
  auto add_higher = [&](int rank, int higher) {
    const Tally& theirs = *by_rank[higher];
    by_rank[rank]->add(theirs.balance, theirs.cargo, theirs.past, false, terms);
  };
  const Butterfly butterfly(0, terms.size());
  for (int pair = 0; pair < butterfly.pairs(); ++pair) add_higher(2 * pair, 2 * pair + 1);
  for (int distance = 1; distance < butterfly.places(); distance *= 2) {
    for (int place = 0; place < butterfly.places(); place += 2 * distance) {
      add_higher(butterfly.first_rank_at(place), butterfly.first_rank_at(place + distance));
    }
  }
}

}  // namespace strictmpi
