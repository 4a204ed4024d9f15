#include "monitor/files/order.h"

namespace strictmpi::monitor {
namespace {

Count entry_for(const std::vector<Count>& counts, std::size_t rank) {
  return rank < counts.size() ? counts[rank] : 0;
}

}  // namespace

bool happens_before(const FilePoint& earlier, const FilePoint& later) {
  if (earlier.rank == later.rank) return earlier.number <= later.number;
  return entry_for(later.clock->ticks, earlier.rank) >= earlier.tick;
}

bool may_happen_before(const FilePoint& earlier, const FilePoint& later) {
  if (happens_before(earlier, later)) return true;
  if (earlier.rank == later.rank || happens_before(later, earlier)) return false;
  if (later.clock->is_incomplete) return true;
  for (std::size_t rank = 0; rank < later.clock->inputs.size(); ++rank) {
    if (later.clock->inputs[rank] > entry_for(earlier.clock->inputs, rank)) return true;
  }
  return false;
}

}  // namespace strictmpi::monitor
