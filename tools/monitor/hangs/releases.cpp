#include "monitor/hangs/releases.h"

namespace strictmpi::monitor {

void Releases::release(Stall stall) {
  pending_[++last_order_] = {stall.senders.size(), std::move(stall.finding)};
  for (const int rank : stall.senders.list()) {
    roster_.slot(rank).orders.release = last_order_;
    roster_.deliver_orders(rank);
  }
}

void Releases::note_delivered(std::uint32_t order) {
  const auto found = pending_.find(order);
  if (found == pending_.end() || --found->second.senders > 0) return;
  monitor_.add(std::move(found->second.finding));
  pending_.erase(found);
}

void Releases::report_undecided() {
  for (auto& [order, pending] : std::exchange(pending_, {})) monitor_.add(std::move(pending.finding));
}

}  // namespace strictmpi::monitor
