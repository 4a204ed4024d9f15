#include "checks/windows/memory_traits.h"

#include "checks/common/pedantic.h"
#include "checks/placement/containing_object.h"
#include "checks/reports/reporter.h"
#include "checks/variables/comparison.h"
#include "checks/variables/derivation.h"
#include "generated/catalogue.h"
#include "runtime/objects/handle_table.h"
#include "runtime/objects/memory.h"

namespace strictmpi::checks {
namespace {

bool is_allocated_by_mpi(Address address) {
  auto lies_in = [&](Address start, Count bytes) { return start <= address && address < start + bytes; };
  const auto after = allocations().upper_bound(pointer_to(address));
  if (after != allocations().begin() && lies_in(address_of(std::prev(after)->first), std::prev(after)->second.bytes))
    return true;
  return std::ranges::any_of(handle_table(Kind::kWindow).objects(), [&](const Object* object) {
    const auto& window = static_cast<const Window&>(*object);
    if (window.flavor != Flavor::kShared)
      return window.flavor != Flavor::kCreate && lies_in(window.base, window.own().size);
    return std::ranges::any_of(window.targets,
                               [&](const auto& target) { return lies_in(target.shared_base, target.exposure.size); });
  });
}

}  // namespace

MemoryTraits traits_of(Address base, Count bytes) {
  using enum protocol::Type::Form;
  MemoryTraits traits{.is_from_program = is_pedantic && bytes > 0 && !is_allocated_by_mpi(base)};
  const std::optional<ContainingObject> container = bytes > 0 ? object_containing(base, "base") : std::nullopt;
  if (!container || !container->variable || !encloses(container->memory, {base, base + bytes})) return traits;
  const TypedMemory& typed = *container->variable;
  traits.is_constant = typed.is_static && usable_memory({base, base + 1}, Use::kWrite).end <= base;
  if (typed.variable->is_fortran ? !is_type_binding(typed) : !is_declared_type_evidence(typed, base)) return traits;
  const protocol::Type& element = innermost_element(typed);
  if (element.form < kSigned || element.form > kFloat || element.bytes == 1) return traits;
  traits.number_bytes = static_cast<std::int32_t>(element.bytes);
  traits.is_real = element.form == kFloat ? 1 : 0;
  return traits;
}

void suits_target_memory(const Window& window, int rank, const Buffer& accessed, Use use) {
  const MemoryTraits& traits = window.targets[rank].exposure.traits;
  if (use == Use::kWrite && traits.is_constant) refuse(problem::WindowReadOnly{rank, window.label(), window.made()});
  const Basic* basic = accessed.layout->unit() != nullptr ? accessed.layout->unit()->as_basic() : nullptr;
  if (traits.number_bytes == 0 || basic == nullptr || basic->size() == 1) return;
  const bool is_real = basic->category == Category::kFloatingPoint || basic->category == Category::kComplex;
  if (is_real == (traits.is_real != 0) && size_of(basic->number) == traits.number_bytes) return;
  const std::string declared =
      traits.is_real != 0 ? phrase::reals_of(traits.number_bytes) : phrase::integers_of(traits.number_bytes);
  report(problem::WindowDeclaredType{basic->name, rank, declared, window.made()});
}

}  // namespace strictmpi::checks
