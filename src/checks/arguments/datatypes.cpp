#include "checks/arguments/datatypes.h"

#include "checks/arguments/values.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"

namespace strictmpi::checks {

void subarray_fits(const Counts& sizes, const Counts& subsizes, const Counts& starts) {
  for (Count index = 0; index < std::ssize(sizes); ++index) {
    in_range(subsizes[index], 0, sizes[index], Name("array_of_subsizes")[index], ErrorClass::kArg);
    in_range(starts[index], 0, sizes[index] - subsizes[index], Name("array_of_starts")[index], ErrorClass::kArg);
  }
  if (const auto empty = std::ranges::find(subsizes, 0); empty != subsizes.end())
    report(problem::DatatypeEmptySubarray{Name("array_of_subsizes")[empty - subsizes.begin()].text()});
}

void distribution_fits(Count size, const DistributedArray& array) {
  Count processes = 1;
  for (Count index = 0; index < std::ssize(array.sizes); ++index) {
    const Count along = array.processes[index];
    const Count block = array.block_sizes[index];
    processes = checked_multiply(processes, along);
    if (array.distributions[index] != Distribution::kNone && block != kDefaultBlockSize) {
      positive(block, Name("array_of_dargs")[index], ErrorClass::kArg);
      if (array.distributions[index] == Distribution::kBlock && checked_multiply(block, along) < array.sizes[index]) {
        refuse(problem::DatatypeShortBlocks{
            .dimension = index, .processes = along, .block = block, .size = array.sizes[index]});
      }
    }
  }
  if (processes != size) refuse(problem::DatatypeProcessGrid{.processes = processes, .size = size});
}

Datatype& predefined_datatype(Datatype& type, Name name) {
  if (type.is_predefined()) return type;
  refuse(problem::DatatypeNotPredefined{.parameter = name.text(), .datatype = type.label(), .made = type.made()});
}

Datatype& available(Datatype* type) {
  if (type == nullptr) refuse(problem::DatatypeUnavailable{});
  return *type;
}

void has_no_markers(const Datatypes& types) {
  auto is_marker = [](const Ref<Datatype>& type) { return type->is_predefined() && type->layout->size() == 0; };
  const auto marker = std::ranges::find_if(types, is_marker);
  if (marker != types.end()) report(problem::StateRemoved{(*marker)->label(), "MPI_Type_create_resized"});
}

void has_contents(const Datatype& type) {
  if (type.recipe.combiner == Combiner::kNamed) refuse(problem::DatatypeNamed{.datatype = type.label()});
}

void can_be_described(const Datatype& type, bool with_large_counts) {
  if (!type.recipe.has_large_counts || with_large_counts) return;
  refuse(problem::DatatypeLargeCounts{.datatype = type.label(), .function = current_function(), .made = type.made()});
}

void has_room(Count room, std::size_t needed, Name name) {
  if (std::cmp_less(room, needed))
    refuse(problem::ArgumentTooSmall{.parameter = name.text(), .value = room, .needed = needed});
}

}  // namespace strictmpi::checks
