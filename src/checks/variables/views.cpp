#include "checks/variables/views.h"

#include "checks/intervals/footprint.h"
#include "checks/variables/argument_sources.h"
#include "checks/variables/scalar_position.h"
#include "checks/variables/types.h"
#include "runtime/base/hash_tables.h"
#include "runtime/base/no_destructor.h"

namespace strictmpi::checks {
namespace {

constexpr std::size_t kMostFittingLayouts = 1 << 12;

struct ViewMisfit {
  Misfit misfit;
  TypedMemory typed;
  bool is_declared;
};

// A view tells the type of one object, and a block can hold other things after it. Further elements of an array count
// only where the datatype plainly steps through them.
Interval compared_for(const protocol::View& view, const protocol::Type& type, const Buffer& buffer, Address pointer) {
  const Layout& layout = *buffer.layout;
  const Count distance = first_byte_of(buffer) - pointer;
  const bool is_record = type.form == protocol::Type::Form::kRecord;
  if (view.is_element && !is_record && distance > 0 && layout.unit() != nullptr && !layout.may_span_variables)
    pointer += distance - distance % type.bytes;
  // An extent that is too large can be that of a derived class.
  const bool steps_through = view.is_element && is_record && layout.as_basic() == nullptr &&
                             encloses({0, type.bytes}, layout.data()) &&
                             (view.is_declared || layout.extent() < type.bytes) && buffer.count > 1;
  return {pointer, pointer + (steps_through ? 2 : 1) * type.bytes};
}

std::optional<ViewMisfit> misfit_of_view(TracedView traced, const Buffer& buffer, Address pointer) {
  const protocol::View& view = *traced.view;
  const TypedMemory typed{{pointer, pointer}, traced.table, &view.object, view.object.type};
  const protocol::Type& type = traced.table->types[typed.type];
  if (type.bytes == 0) return std::nullopt;
  const std::optional<Misfit> misfit = find_misfit_within(buffer, typed, compared_for(view, type, buffer, pointer));
  // A derived class can have its members in the padding of its base.
  if (!misfit || (!view.is_declared && scalar_at(typed, misfit->address).scalar == nullptr)) return std::nullopt;
  return ViewMisfit{*misfit, typed, view.is_declared};
}

// Returns the misfit of the source's best evidence, unless one of its views agrees.
std::optional<ViewMisfit> misfit_of_source(const TracedSource& source, const Buffer& buffer, Address pointer) {
  std::optional<ViewMisfit> best;
  for (const TracedView traced : source.views) {
    std::optional<ViewMisfit> misfit = misfit_of_view(traced, buffer, pointer);
    if (!misfit) return std::nullopt;
    // Fortran programs pass work arrays to subroutines that use them as another type.
    if (traced.view->object.is_fortran && !is_type_binding(misfit->typed) && source.views.size() > 1)
      misfit->is_declared = false;
    if (traced.view->is_evidence && (!best || (misfit->is_declared && !best->is_declared))) best = misfit;
  }
  return source.is_reinterpreted ? std::nullopt : best;
}

std::optional<ViewMisfit> misfit_of_all(const ArgumentSources& sources, const Buffer& buffer, Address pointer) {
  std::optional<ViewMisfit> weakest;
  for (const TracedSource& source : sources.list) {
    const std::optional<ViewMisfit> misfit = misfit_of_source(source, buffer, pointer);
    if (!misfit) return std::nullopt;
    if (!weakest || (weakest->is_declared && !misfit->is_declared)) weakest = misfit;
  }
  return weakest;
}

}  // namespace

std::optional<Problem> mismatch_with_views(const Buffer& buffer, Address pointer, Name name) {
  const ArgumentSources& sources = sources_of(name);
  if (sources.list.empty()) return std::nullopt;
  // The LayoutRef keeps the layout's address, which is part of the key, from being reused.
  auto& fitting = singleton<HashMap<std::tuple<const ArgumentSources*, const Layout*, Count, Count>, LayoutRef>>();
  const std::tuple key(&sources, buffer.layout.get(), buffer.count, buffer.address - pointer);
  if (fitting.contains(key)) return std::nullopt;
  if (const std::optional<ViewMisfit> found = misfit_of_all(sources, buffer, pointer)) {
    if (any_pointer_agrees(buffer, pointer)) return std::nullopt;
    return problem_of(found->misfit, found->typed, found->is_declared, name);
  }
  if (fitting.size() == kMostFittingLayouts) fitting.clear();
  fitting.emplace(key, buffer.layout);
  return std::nullopt;
}

}  // namespace strictmpi::checks
