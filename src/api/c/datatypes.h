// Helpers for the API table's datatype functions: reading the constructors' arguments, decoding a datatype for
// MPI_Type_get_contents, and counting the elements in a status.
#pragma once

#include "api/c/arguments.h"
#include "runtime/datatypes/arrays.h"

namespace strictmpi::api {

// A datatype's recipe, sorted into the arrays of MPI_Type_get_contents.
struct Contents {
  explicit Contents(const Datatype& type);

  Counts integers;
  Counts addresses;
  Counts large_counts;
  const Datatypes& types;
};

// The capacities of the arrays that the program gives to MPI_Type_get_contents.
struct ContentsRoom {
  Count integers;
  Count addresses;
  Count large_counts;
  Count datatypes;
};

void contents_fit(const Datatype& type, ContentsRoom room);

class DatatypesOut {
 public:
  DatatypesOut(MPI_Datatype* raw, Count length, Name name);

  // Gives the program a handle for each of the datatypes that `type` was made of.
  void publish_parts_of(const Datatype& type) const;

 private:
  HandleCells<MPI_Datatype> handles_;
};

// Records whether a large-count constructor made the type.
Ref<Datatype> with_counts(bool are_large, Ref<Datatype> type);

// In Fortran, the constructors of MPI-1 take default integers.
Counts old_displacements(const MPI_Aint* raw, Count length, Name name);
std::vector<Distribution> distributions(const int* raw, Count length, Name name);
Counts block_sizes(const int* raw, Count length, Name name);
// Validates the representation for MPI_Pack_external and its relatives, which support only "external32".
std::string_view data_representation(const char* raw, Name name);

inline Buffer packed_part(Address packed, Count position, Count bytes) {
  return Buffer::of_bytes(pointer_to(packed + position), bytes);
}

// The next two functions return MPI_UNDEFINED for data that ends inside an element.
Count count_in(const Status& status, const Datatype& type);
Count elements_in(const Status& status, const Datatype& type);

}  // namespace strictmpi::api
