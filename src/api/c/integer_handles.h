// Converts between C's handles and the integers that stand for them in Fortran and in MPI_Comm_toint and its relatives.
#pragma once

#include <mpi.h>

#include "api/c/words.h"

#ifdef OPEN_MPI
#include <handle_numbers.h>
#else
namespace strictmpi::api {

template <class Raw>
Raw handle_from_int(int number) {
  return from_word<Raw>(number);
}

template <class Raw>
int handle_to_int(Raw handle) {
  return from_word<int>(to_word(handle));
}

}  // namespace strictmpi::api
#endif
