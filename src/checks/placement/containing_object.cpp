#include "checks/placement/containing_object.h"

#include "checks/memory/mappings.h"
#include "checks/memory/stack_frames.h"
#include "checks/variables/argument_sources.h"
#include "generated/catalogue.h"
#include "runtime/state/job.h"

namespace strictmpi::checks {
namespace {

std::optional<ContainingObject> as_containing_object(const std::optional<TypedMemory>& variable) {
  return variable ? std::optional(ContainingObject{.memory = variable->memory, .variable = variable}) : std::nullopt;
}

}  // namespace

std::string ContainingObject::description() const {
  return variable ? phrase::the_variable(variable->variable->name) : phrase::the_block();
}

Problem ContainingObject::shown_in(Problem problem) const {
  problem.places.push_back(variable ? variable->declaration() : Place{role::kAllocated, allocation_of(*block)});
  return problem;
}

std::optional<ContainingObject> object_containing(Address address) {
  // While MPI is not active, there may be no monitor to ask.
  if (!job().is_active()) return std::nullopt;
  if (const std::optional<std::size_t> frame = frame_holding(address))
    return as_containing_object(local_variable_at(address, *frame));
  if (const std::optional<heap::Block> block = watch_heap_block(address)) {
    return ContainingObject{.memory = {block->start, block->start + block->bytes}, .block = block};
  }
  return may_be_static(address) ? as_containing_object(static_variable_at(address)) : std::nullopt;
}

std::optional<ContainingObject> object_containing(Address address, Name parameter) {
  std::optional<ContainingObject> container = object_containing(address);
  return container || !frame_holding(address) ? container : as_containing_object(traced_local_at(address, parameter));
}

}  // namespace strictmpi::checks
