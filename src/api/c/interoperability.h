#pragma once

#include "api/c/arguments.h"
#include "runtime/objects/info.h"

namespace strictmpi::api {

// An array of integers, or mpi_f08's type. Both are laid out as C's.
MPI_Status& fortran_status(const void* raw, Name name);

Hints describe_abi();

// A Fortran layer over the C interface says once what its compiler's types are like. Only gfortran's are supported.
void set_fortran_info(const Hints& hints);
// Null until then.
Ref<Info> fortran_info();

Count size_of_logical(int raw, Name name);
void set_fortran_booleans(Count size, Address true_value, Address false_value);
// Returns whether they have been set.
bool get_fortran_booleans(Count size, Address true_value, Address false_value);

}  // namespace strictmpi::api
