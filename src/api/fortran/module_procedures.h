// Defines the procedures that programs import from another MPI's modules, which have one for each type.
#pragma once

#include "api/c/alias.h"
#include "api/fortran/passing.h"

#define STRICTMPI_SIZEOF(name, bytes)                         \
  void name(void* /*variable*/, int* size, int* ierror) {     \
    *size = (bytes);                                          \
    strictmpi::api::fortran::set_ierror(ierror, MPI_SUCCESS); \
  }

// The operators == and /= of two handles.
#define STRICTMPI_COMPARISONS(is_same, is_other)   \
  int is_same(const int* one, const int* other) {  \
    return *one == *other ? 1 : 0;                 \
  }                                                \
  int is_other(const int* one, const int* other) { \
    return *one != *other ? 1 : 0;                 \
  }
