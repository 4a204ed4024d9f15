#include "checks/plans/plan.h"

#include "checks/packing/packed_types.h"
#include "checks/state/sessions.h"

namespace strictmpi::checks {

Plan::Plan(const Operation& operation, const CallBuffers& buffers)
    : has_variables_(!std::ranges::all_of(buffers.uses(), &Placement::is_repeatable, &BufferUse::placement)),
      session_(operation.target ? operation.target->window.session : operation.request->session),
      changes_(changes()),
      request_(operation.request),
      path_(ActiveCall::current->path()),
      call_(current_call()),
      target_(operation.target),
      owner_(target_ ? &target_->window : request_->owner()),
      buffers_(buffers) {}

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

bool Plan::are_buffers_still_validated() const {
  return std::ranges::all_of(buffers_.uses(), [](const BufferUse& use) {
    return use.placement.is_repeatable || is_still_validated(use.buffer, use.use);
  });
}

void Plan::check_session() const {
  in_session(session_, request_ ? "comm" : "win");
}

STRICTMPI_HOT void Plan::start_transfer() {
  const BufferUse& origin = buffers_.uses().front();
  auto make_request = [&] {
    return origin.use == Use::kRead ? make_put(origin.buffer, target()) : make_get(origin.buffer, target());
  };
  buffers_.start_transfer(target(), make_request, &watcher_);
}

}  // namespace strictmpi::checks
