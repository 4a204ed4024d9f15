#include "api/c/datatypes.h"

#include "api/c/constants.h"
#include "checks/arguments/datatypes.h"

namespace strictmpi::api {
namespace {

using Role = Recipe::Role;

Count to_abi(Role role, Count value) {
  if (role == Role::kOrder) return constant_for(static_cast<Order>(value), kOrders);
  if (role == Role::kDistribution) return constant_for(static_cast<Distribution>(value), kDistributions);
  return role == Role::kBlockSize && value == kDefaultBlockSize ? Count{MPI_DISTRIBUTE_DFLT_DARG} : value;
}

}  // namespace

Contents::Contents(const Datatype& type) : types(type.recipe.types) {
  for (const auto& [role, values] : type.recipe.arguments) {
    Counts* array = role == Role::kOffset ? &addresses : &integers;
    if (type.recipe.has_large_counts && (role == Role::kCount || role == Role::kOffset)) array = &large_counts;
    for (const Count value : values) array->push_back(to_abi(role, value));
  }
}

void contents_fit(const Datatype& type, ContentsRoom room) {
  checks::has_contents(type);
  const Contents contents(type);
  checks::has_room(room.integers, contents.integers.size(), "max_integers");
  checks::has_room(room.addresses, contents.addresses.size(), "max_addresses");
  checks::has_room(room.large_counts, contents.large_counts.size(), "max_large_counts");
  checks::has_room(room.datatypes, contents.types.size(), "max_datatypes");
}

DatatypesOut::DatatypesOut(MPI_Datatype* raw, Count length, Name name) : handles_(raw) {
  if (fortran_call() != nullptr) {
    check_room(reinterpret_cast<int*>(raw), length, name);
  } else {
    check_room(raw, length, name);
  }
}

void DatatypesOut::publish_parts_of(const Datatype& type) const {
  Count index = 0;
  for (const Ref<Datatype>& part : type.recipe.types) {
    const Ref<Datatype> given = type_for_contents(*part);
    if (!given->is_predefined()) given->may_be_committed = std::exchange(given->is_committed, false);
    handles_.set(index++, publish<Word>(*given));
  }
}

Ref<Datatype> with_counts(bool are_large, Ref<Datatype> type) {
  type->recipe.has_large_counts = are_large;
  return type;
}

Counts old_displacements(const MPI_Aint* raw, Count length, Name name) {
  if (fortran_call() != nullptr) return integers(reinterpret_cast<const int*>(raw), length, name);
  return integers(raw, length, name);
}

std::vector<Distribution> distributions(const int* raw, Count length, Name name) {
  std::vector<Distribution> chosen;
  for (const int value : checks::array(raw, length, name)) {
    chosen.push_back(choice(value, kDistributions, name[std::ssize(chosen)], ErrorClass::kArg));
  }
  return chosen;
}

Counts block_sizes(const int* raw, Count length, Name name) {
  Counts sizes = integers(raw, length, name);
  std::ranges::replace(sizes, Count{MPI_DISTRIBUTE_DFLT_DARG}, kDefaultBlockSize);
  return sizes;
}

std::string_view data_representation(const char* raw, Name name) {
  const std::string_view text = checks::pointer(raw, name);
  if (text == "external32") return text;
  const std::string shown(text.substr(0, MPI_MAX_DATAREP_STRING));
  checks::refuse_constant('"' + shown + '"', "\"external32\"", name, ErrorClass::kUnsupportedDatarep);
}

Count count_in(const Status& status, const Datatype& type) {
  const Count size = type.layout->size();
  if (status.bytes == 0) return 0;
  return size != 0 && status.bytes % size == 0 ? status.bytes / size : Count{MPI_UNDEFINED};
}

Count elements_in(const Status& status, const Datatype& type) {
  return type.layout->elements_in(status.bytes).value_or(MPI_UNDEFINED);
}

}  // namespace strictmpi::api
