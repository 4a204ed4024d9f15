#include "checks/plans/plan.h"

#include "checks/packing/packed_types.h"
#include "checks/state/sessions.h"

namespace strictmpi::checks {

Plan::Plan(const Operation& operation, const CallBuffers& buffers)
    : session_(operation.target ? operation.target->window.session : operation.request->session),
      changes_(changes()),
      request_(operation.request),
      path_(ActiveCall::current->path()),
      call_(current_call()),
      target_(operation.target),
      owner_(target_ ? &target_->window : request_->owner()),
      buffers_(buffers) {
  for (const BufferUse& use : buffers.uses()) {
    const PassedArray& array = arrays_.emplace_back(array_passed_for(use));
    has_more_to_compare_ |= !use.placement.is_repeatable || !std::holds_alternative<std::monostate>(array);
  }
}

Ref<Plan> Plan::of_current_call(const Operation& operation, const CallBuffers& buffers) {
  if (operation.request && !operation.request->can_be_repeated()) return nullptr;
  // A finding can be deferred until the message has come.
  if (buffers.have_finding() || is_scheduling()) return nullptr;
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

bool Plan::is_rest_unchanged() const {
  // Many lines of Python share one native path.
  if (current_call().site.stack != call_.site.stack) return false;
  const bool may_pass_arrays = is_in_python || fortran_call() != nullptr;
  return std::ranges::equal(buffers_.uses(), arrays_, [=](const BufferUse& use, const PassedArray& array) {
    return (!may_pass_arrays || array_passed_for(use) == array) &&
           (use.placement.is_repeatable || is_still_validated(use.buffer, use.use));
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
