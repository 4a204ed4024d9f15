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

// How many of each the program's arrays hold.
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

  // The program gets a handle for each of the types that this one was made of.
  void publish_parts_of(const Datatype& type) const;

 private:
  HandleCells<MPI_Datatype> handles_;
};

// Notes that a large-count constructor made the type.
Ref<Datatype> with_counts(bool are_large, Ref<Datatype> type);

// In Fortran, the constructors of MPI-1 take default integers.
Counts old_displacements(const MPI_Aint* raw, Count length, Name name);
std::vector<Distribution> distributions(const int* raw, Count length, Name name);
Counts block_sizes(const int* raw, Count length, Name name);
// The only one that packing supports is "external32".
std::string_view data_representation(const char* raw, Name name);

// MPI_UNDEFINED for data that ends inside an element.
Count count_in(const Status& status, const Datatype& type);
Count elements_in(const Status& status, const Datatype& type);

}  // namespace strictmpi::api
