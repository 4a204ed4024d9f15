#include "runtime/datatypes/constructors.h"

namespace strictmpi {
namespace {

using enum Recipe::Role;

Count in_bytes(Measured measured, Count distance, const Datatype& old) {
  return measured == Measured::kInBytes ? distance : checked_multiply(distance, old.layout->extent());
}

Recipe::Role role_of(Measured measured) {
  return measured == Measured::kInBytes ? kOffset : kCount;
}

LayoutRef indexed_layout(Measured measured, const Counts& lengths, const Counts& displacements, const Datatype& old) {
  std::vector<Layout::Block> blocks;
  blocks.reserve(lengths.size());
  for (std::size_t index = 0; index < lengths.size(); ++index) {
    blocks.push_back({in_bytes(measured, displacements[index], old), lengths[index], old.layout});
  }
  return Layout::blocks(std::move(blocks));
}

// Applies the MPI_LB and MPI_UB markers among `types`. MPI 3.0 removed them, but Fortran and the MPICH ABI have them.
LayoutRef with_marked_bounds(const LayoutRef& layout, const Counts& displacements, const Datatypes& types) {
  static const Datatype* const lower_marker = &named_datatype("MPI_LB");
  static const Datatype* const upper_marker = &named_datatype("MPI_UB");
  std::optional<Count> lower;
  std::optional<Count> upper;
  for (std::size_t index = 0; index < types.size(); ++index) {
    const Count place = displacements[index];
    if (types[index].get() == lower_marker) lower = std::min(lower.value_or(place), place);
    if (types[index].get() == upper_marker) upper = std::max(upper.value_or(place), place);
  }
  if (!lower && !upper) return layout;
  const Interval bounds{lower.value_or(layout->lower_bound()),
                        upper.value_or(layout->lower_bound() + layout->extent())};
  return Layout::resized(layout, bounds.begin, bounds.length());
}

}  // namespace

Ref<Datatype> type_dup(Datatype& old) {
  auto type = make_ref<Datatype>(old.layout, Recipe{Combiner::kDup, {}, {old}});
  type->is_committed = old.is_committed;
  type->copy_attributes_from(old);
  return type;
}

Ref<Datatype> type_contiguous(Count count, Datatype& old) {
  return make_ref<Datatype>(Layout::blocks({{0, count, old.layout}}),
                            Recipe{Combiner::kContiguous, {{kCount, {count}}}, {old}});
}

Ref<Datatype> type_vector(Measured measured, Count count, Count length, Count stride, Datatype& old) {
  const Combiner combiner = measured == Measured::kInBytes ? Combiner::kHvector : Combiner::kVector;
  return make_ref<Datatype>(Layout::strided(count, in_bytes(measured, stride, old), {0, length, old.layout}),
                            Recipe{combiner, {{kCount, {count, length}}, {role_of(measured), {stride}}}, {old}});
}

Ref<Datatype> type_indexed(Measured measured, const Counts& lengths, const Counts& displacements, Datatype& old) {
  Recipe recipe{measured == Measured::kInBytes ? Combiner::kHindexed : Combiner::kIndexed,
                {{kCount, {std::ssize(lengths)}}, {kCount, lengths}, {role_of(measured), displacements}},
                {old}};
  return make_ref<Datatype>(indexed_layout(measured, lengths, displacements, old), std::move(recipe));
}

Ref<Datatype> type_indexed_block(Measured measured, Count length, const Counts& displacements, Datatype& old) {
  Recipe recipe{measured == Measured::kInBytes ? Combiner::kHindexedBlock : Combiner::kIndexedBlock,
                {{kCount, {std::ssize(displacements), length}}, {role_of(measured), displacements}},
                {old}};
  const Counts lengths(displacements.size(), length);
  return make_ref<Datatype>(indexed_layout(measured, lengths, displacements, old), std::move(recipe));
}

Ref<Datatype> type_struct(const Counts& lengths, const Counts& displacements, const Datatypes& types) {
  std::vector<Layout::Block> blocks;
  blocks.reserve(types.size());
  for (std::size_t index = 0; index < types.size(); ++index) {
    blocks.push_back({displacements[index], lengths[index], types[index]->layout});
  }
  Recipe recipe{Combiner::kStruct, {{kCount, {std::ssize(types)}}, {kCount, lengths}, {kOffset, displacements}}, types};
  return make_ref<Datatype>(with_marked_bounds(Layout::blocks(std::move(blocks)), displacements, types),
                            std::move(recipe));
}

Ref<Datatype> type_resized(Datatype& old, Count lower_bound, Count extent) {
  return make_ref<Datatype>(Layout::resized(old.layout, lower_bound, extent),
                            Recipe{Combiner::kResized, {{kOffset, {lower_bound, extent}}}, {old}});
}

}  // namespace strictmpi
