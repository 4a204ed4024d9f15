// Helpers for the MPI_Abi_* functions, and for the conversion of statuses between C and Fortran.
#pragma once

#include "api/c/arguments.h"
#include "runtime/objects/info.h"

namespace strictmpi::api {

// Validates a Fortran status, which is an array of integers or mpi_f08's type. Both forms are laid out as C's
// MPI_Status.
MPI_Status& fortran_status(const void* raw, Name name);

// Reports a program that has assigned to MPI_F_STATUS_IGNORE or one of its relatives.
void ignored_statuses_are_unchanged();

Hints describe_abi();

// A Fortran layer over the C interface describes its compiler's types, once. Only gfortran's types are supported.
void set_fortran_info(const Hints& hints);
// Returns null until set_fortran_info() has been called.
Ref<Info> fortran_info();

Count size_of_logical(int raw, Name name);
void set_fortran_booleans(Count size, Address true_value, Address false_value);
// Returns whether the values for logicals of this size have been set.
bool get_fortran_booleans(Count size, Address true_value, Address false_value);

}  // namespace strictmpi::api
