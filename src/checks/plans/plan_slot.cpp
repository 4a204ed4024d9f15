#include "checks/plans/plan_slot.h"

namespace strictmpi::checks {

void PlanSlot::keep(const Plan::Operation& operation, const CallBuffers& buffers) const {
  Ref<Plan> plan = changes_ == Plan::changes() ? Plan::of_current_call(operation, buffers) : nullptr;
  if (!plan) return;
  auto& [newer, older] = bucket().entries;
  if (!newer.plan) singleton<Table>().occupied.push_back(&bucket());
  older.plan = std::exchange(newer.plan, std::move(plan));
}

void PlanSlot::forget_all() {
  Table& table = singleton<Table>();
  ++Plan::times_forgotten;
  for (Bucket* bucket : table.occupied) {
    for (Entry& entry : bucket->entries) entry.plan = nullptr;
  }
  table.occupied.clear();
}

}  // namespace strictmpi::checks
