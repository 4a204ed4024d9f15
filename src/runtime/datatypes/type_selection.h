// Predefined types that are selected by their properties, for MPI_Type_create_f90_*, MPI_Type_match_size and
// MPI_Type_get_value_index. Each function returns null if there is no such type, and always the same object for the
// same arguments.
#pragma once

#include "runtime/datatypes/datatype.h"

namespace strictmpi {

enum class TypeClass { kInteger, kReal, kComplex };

// Either `precision` or `range` may be kUndefined. Integers have no precision.
Datatype* type_f90(TypeClass type_class, Count precision, Count range);
Datatype* type_match_size(TypeClass type_class, Count size);
Datatype* type_value_index(Datatype& value, Datatype& index);

}  // namespace strictmpi
