#include "checks/arguments/sections.h"

#include <absl/strings/str_cat.h>

#include <map>

#include "checks/intervals/footprint.h"
#include "checks/reports/reporter.h"
#include "checks/variables/types.h"
#include "generated/catalogue.h"
#include "runtime/datatypes/section.h"

namespace strictmpi::checks {
namespace {

// Returns a table with the type of the elements, or an empty table if the elements can hold anything.
std::vector<protocol::Type> types_of(ArrayDescriptor::Type type, Count bytes) {
  using enum ArrayDescriptor::Type;
  using Form = protocol::Type::Form;
  auto named = [](const char* name, Count kind) { return absl::StrCat(name, "(kind=", kind, ")"); };
  if (type == kInteger) return {{Form::kSigned, named("integer", bytes), bytes}};
  if (type == kLogical) return {{Form::kInteger, named("logical", bytes), bytes}};
  if (type == kReal) return {{Form::kFloat, named("real", bytes), bytes}};
  if (type == kComplex) return {{Form::kFloat, named("complex", bytes / 2), bytes / 2}};
  return {};
}

std::optional<Problem> mismatch_with_elements(const ArrayDescriptor& descriptor, const Buffer& buffer, Name name) {
  auto& tables = singleton<std::map<std::pair<ArrayDescriptor::Type, Count>, protocol::Variables>>();
  auto [known, is_new] = tables.try_emplace({descriptor.type, descriptor.element_bytes});
  if (is_new) known->second.types = types_of(descriptor.type, descriptor.element_bytes);
  if (known->second.types.empty()) return std::nullopt;
  // A datatype with displacements in bytes can reach other variables, beyond the scalar or section that was passed.
  const Section section(descriptor);
  const Interval memory = section.gathered();
  const bool is_inside = encloses(memory, hull_of(buffer));
  if (!is_inside && (buffer.layout->may_span_variables || hull_of(buffer).begin < memory.begin)) return std::nullopt;
  return mismatch_with_elements(buffer, memory, known->second, name);
}

}  // namespace

Buffer in_section(const ArrayDescriptor& descriptor, const Buffer& buffer, Reach reach, Name name) {
  const Section section(descriptor);
  if (section.is_contiguous() || buffer.bytes() == 0) return buffer;
  Buffer fitting = buffer;
  if (!encloses(section.gathered(), hull_of(buffer))) {
    const std::string text = shortfall(hull_of(buffer), section.gathered(), phrase::the_array_passed());
    fitting.count = bytes_within(buffer, section.gathered()) / buffer.layout->size();
    // A wrong type is the likelier cause.
    if (auto mismatch = mismatch_with_elements(descriptor, buffer, name)) refuse(std::move(*mismatch));
    if (reach != Reach::kMessage || fitting.count == 0) refuse(problem::BufferOverrun{name.text(), text});
    report(problem::BufferOversized{name.text(), text});
  }
  if (std::optional<Buffer> scattered = section.scattered(fitting)) return std::move(*scattered);
  refuse(mismatch_with_elements(descriptor, buffer, name).value_or(problem::BufferNotContiguous{name.text()}));
}

void check_against_descriptor(const ArrayDescriptor& descriptor, const Buffer& buffer, BufferRole role, Name name,
                              Placement& placement) {
  if (placement.has_finding) return;
  if (std::optional<Problem> mismatch = mismatch_with_elements(descriptor, buffer, name)) {
    placement.has_finding = true;
    return report(std::move(*mismatch));
  }
  const Section section(descriptor);
  const bool must_fit = section.is_contiguous() && section.has_known_end() && !buffer.layout->may_span_variables;
  if (must_fit && !encloses(section.gathered(), hull_of(buffer)))
    placement = place_past_array(buffer, section.gathered(), role.use, role.reach, name);
}

void is_contiguous(const ArrayDescriptor& descriptor, Name name) {
  if (!descriptor.is_contiguous()) refuse(problem::BufferNotContiguous{name.text()});
}

}  // namespace strictmpi::checks
