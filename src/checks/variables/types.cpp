#include "checks/variables/types.h"

#include "checks/intervals/footprint.h"
#include "checks/variables/derivation.h"
#include "checks/variables/scalar_position.h"
#include "generated/catalogue.h"

namespace strictmpi::checks {
namespace {

using protocol::Type;
using Form = Type::Form;

// A pointer to a struct up to this many bytes before a buffer may still be how the program reached the buffer.
constexpr Count kFurthestMember = 4096;

// A heap block is often subdivided, so a pointer is evidence only for the element that it points to, or for an array
// that starts there.
[[gnu::noinline]] bool is_evidence_for(const TypedMemory& pointee, const Buffer& buffer) {
  const Type& type = pointee.table->types[pointee.type];
  const Interval data = hull_of(buffer).shifted(-pointee.memory.begin);
  if (!pointee.variable->is_named || data.begin >= type.bytes) return false;
  // A derived class can have its members in the padding of its base.
  if (scalar_at(pointee, hull_of(buffer).begin).scalar == nullptr) return false;
  const bool may_be_header = buffer.count == 1 && buffer.layout->unit() == nullptr;
  return !may_be_header || data.end <= type.bytes;
}

// Returns the problem if the buffer covers the address that a component holds, which means nothing to another process.
STRICTMPI_RARE std::optional<Problem> covers_indirect_component(const Buffer& buffer, const TypedMemory& variable,
                                                                Name name) {
  const Type& element = innermost_element(variable);
  const Address first = first_byte_of(buffer);
  const Address component = first - (first - variable.memory.begin) % element.bytes + element.indirect_component.offset;
  if (!shared_byte(buffer, Buffer::of_bytes(pointer_to(component), 1))) return std::nullopt;
  Problem problem =
      problem::VariableComponent{name.text(), variable.variable->name + "%" + element.indirect_component.name};
  problem.places.push_back(variable.declaration());
  return problem;
}

}  // namespace

bool matches_throughout(const TypedMemory& variable, const Layout& layout) {
  const Basic* basic = layout.as_basic();
  if (basic == nullptr || !variable.is_fixed) return false;
  const Type& element = innermost_element(variable);
  if (!element.indirect_component.name.empty()) return false;
  if (element.form == Form::kStorage || is_untyped(*basic)) return true;
  return is_number_of(element, *basic) && variable.memory.begin % element.bytes == 0;
}

bool pointers_plainly_agree(const Buffer& buffer) {
  const Basic& basic = *buffer.layout->as_basic();
  for (const LivePointer& pointer : live_pointers()) {
    const auto distance = static_cast<std::uint64_t>(buffer.address) - pointer.value();
    if (distance >= static_cast<std::uint64_t>(pointer.pointee->bytes) || !pointer.variable->is_named) continue;
    if (distance != 0 || !(is_number_of(*pointer.pointee, basic) || is_untyped(basic))) return false;
  }
  return true;
}

bool any_pointer_agrees(const Buffer& buffer, Address lowest) {
  return std::ranges::any_of(pointees_within({lowest, buffer.start() + 1}), [&](const TypedMemory& pointee) {
    return innermost_element(pointee).form != Form::kStorage && !find_misfit(buffer, pointee);
  });
}

STRICTMPI_RARE Problem problem_of(const Misfit& misfit, const TypedMemory& typed, bool is_declared, Name name) {
  const std::string actual = describe_scalar_at(typed, misfit.address);
  Problem problem = problem::VariablePointee{name.text(), misfit.basic->name, actual};
  if (is_declared && misfit.fit == Fit::kOtherSign)
    problem = problem::VariableSign{name.text(), misfit.basic->name, actual};
  if (is_declared && misfit.fit == Fit::kNone) problem = problem::VariableType{name.text(), misfit.basic->name, actual};
  problem.places.push_back(typed.declaration());
  return problem;
}

std::optional<Problem> mismatch_with_variable(const Buffer& buffer, const TypedMemory& variable, Name name) {
  if (!innermost_element(variable).indirect_component.name.empty()) {
    if (std::optional<Problem> problem = covers_indirect_component(buffer, variable, name)) return problem;
  }
  const std::optional<Misfit> misfit = find_misfit(buffer, variable);
  if (!misfit) return std::nullopt;
  if (!variable.variable->is_fortran && !is_declared_type_evidence(variable, first_byte_of(buffer)))
    return mismatch_with_pointers(buffer, name);
  return problem_of(*misfit, variable, true, name);
}

std::optional<Problem> mismatch_with_elements(const Buffer& buffer, Interval memory, const protocol::Variables& table,
                                              Name name) {
  static const protocol::Variable nameless{};
  const std::optional<Misfit> misfit = find_misfit(buffer, {memory, &table, &nameless, 0});
  if (!misfit) return std::nullopt;
  const std::string actual = phrase::values_of_type(table.types[0].name);
  if (misfit->fit == Fit::kOtherSign) return problem::VariableSign{name.text(), misfit->basic->name, actual};
  return problem::VariableType{name.text(), misfit->basic->name, actual};
}

std::optional<Problem> mismatch_with_pointers(const Buffer& buffer, Name name) {
  const Address start = buffer.start();
  const Pointees pointees = pointees_within({start - kFurthestMember, start + 1});
  for (const TypedMemory& pointee : pointees) {
    const std::optional<Misfit> misfit = is_evidence_for(pointee, buffer) ? find_misfit(buffer, pointee) : std::nullopt;
    if (!misfit) continue;
    if (any_pointer_agrees(buffer, pointee.memory.begin)) continue;
    if (pointee.variable->is_allocatable) return mismatch_with_variable(buffer, pointee, name);
    return problem_of(*misfit, pointee, false, name);
  }
  return std::nullopt;
}

std::optional<Problem> mismatch_with_stored_pointer(Address address, const TypedMemory& variable, Name name) {
  const ScalarPosition position = scalar_at(variable, address);
  if (position.scalar == nullptr || position.room >= Count{sizeof(void*)}) return std::nullopt;
  Problem problem = problem::VariableNotPointer{name.text(), describe_scalar_at(variable, address)};
  problem.places.push_back(variable.declaration());
  return problem;
}

}  // namespace strictmpi::checks
