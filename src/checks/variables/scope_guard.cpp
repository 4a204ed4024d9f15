#include "checks/variables/scope_guard.h"

#include "checks/memory/stack_frames.h"
#include "checks/variables/argument_sources.h"
#include "runtime/base/hash_tables.h"
#include "runtime/base/no_destructor.h"
#include "runtime/state/monitor_link.h"

namespace strictmpi::checks {

[[gnu::noinline]] ScopeGuard::ScopeGuard(Address address, Name parameter) {
  const TracedSource* source = sources_of(parameter).only();
  if (source == nullptr || source->origin->scope == 0 || frame_holding(address) != source->frame) return;
  is_of_copy_ = source->origin->may_be_copy;
  const bool is_in_local = traced_local_at(address, parameter).has_value();
  // Debug information can lack the slot of a variable whose scope it has.
  if (is_of_copy_ ? !is_in_local : is_in_local || !source->origin->local) scope_ = source->origin->scope;
}

[[gnu::noinline]] bool ScopeGuard::ask_whether_ended(Address address) const {
  const std::optional<std::size_t> frame = ActiveCall::current != nullptr ? frame_holding(address) : std::nullopt;
  if (!frame) return false;
  const CallPath& path = ActiveCall::current->path();
  auto& answers = singleton<HashMap<std::tuple<int, StackId, std::size_t>, bool>>();
  const auto [answer, is_new] = answers.try_emplace({scope_, path.stack, *frame});
  if (!is_new) return answer->second;
  protocol::ScopeEnd question{scope_, ActiveCall::current->function().name, {}};
  for (const Frame& each : std::span(path.frames).first(*frame + 1))
    question.stack.push_back(CodeAddress::of(pin_return_address(each.return_address)));
  return answer->second = strictmpi::ask_whether_ended(question);
}

}  // namespace strictmpi::checks
