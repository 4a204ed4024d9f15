#include "checks/plans/plan.h"

#include "checks/packing/packed_types.h"
#include "checks/reports/reporter.h"
#include "checks/state/sessions.h"

namespace strictmpi::checks {

Plan::Plan(const Operation& operation, const CallBuffers& buffers)
    : request_(operation.request),
      target_(operation.target),
      owner_(target_ ? &target_->window : request_->owner()),
      session_(target_ ? target_->window.session : request_->session),
      buffers_(buffers),
      call_(current_call()),
      path_(ActiveCall::current->path()),
      changes_(PlanSlot::changes()) {}

Ref<Plan> Plan::of_current_call(const Operation& operation, const CallBuffers& buffers) {
  if (operation.request && !operation.request->can_be_repeated()) return nullptr;
  // Python's frames and arrays, and Fortran's descriptors, differ between calls with the same arguments.
  if (is_in_python || buffers.has_descriptor() || is_scheduling()) return nullptr;
  if (!ActiveCall::current->path().is_cached) return nullptr;
  CallBuffers kept = buffers;
  for (BufferUse& use : kept.uses()) {
    if (is_packed(*use.buffer.layout)) return nullptr;
    if (use.placement.is_repeatable) continue;
    if (!is_already_validated(use.buffer, use.use)) return nullptr;
    use.placement.is_repeatable = stays_validated(use.buffer, use.use);
  }
  return make_ref<Plan>(operation, kept);
}

STRICTMPI_HOT bool Plan::applies() const {
  ActiveCall& call = *ActiveCall::current;
  if (changes_ != PlanSlot::changes() || &call.function() != call_.site.function || !call.try_path(*path_))
    return false;
  if (request_ && (request_->is_active() || request_->is_held() || !request_->can_be_repeated())) return false;
  for (const BufferUse& use : buffers_.uses()) {
    if (!use.placement.is_repeatable && !is_still_validated(use.buffer, use.use)) return false;
  }
  in_session(session_, request_ ? "comm" : "win");
  return true;
}

STRICTMPI_HOT const Ref<Request>& Plan::start() const {
  buffers_.start_again(*request_);
  return request_;
}

STRICTMPI_HOT void Plan::start_transfer() {
  const BufferUse& origin = buffers_.uses().front();
  auto make_request = [&] {
    return origin.use == Use::kRead ? make_put(origin.buffer, target()) : make_get(origin.buffer, target());
  };
  buffers_.start_transfer(target(), make_request, &watcher_);
}

std::uint64_t PlanSlot::changes() {
  return singleton<Table>().times_cleared + problems_reported + memory_changes();
}

void PlanSlot::keep(const Plan::Operation& operation, const CallBuffers& buffers) const {
  Ref<Plan> plan = changes_ == changes() ? Plan::of_current_call(operation, buffers) : nullptr;
  if (!plan) return;
  if (!entry().plan) singleton<Table>().occupied.push_back(&entry());
  entry().plan = std::move(plan);
}

void PlanSlot::forget_all() {
  Table& table = singleton<Table>();
  ++table.times_cleared;
  for (Entry* entry : table.occupied) entry->plan = nullptr;
  table.occupied.clear();
}

}  // namespace strictmpi::checks
