// Fortran's special arguments, such as MPI_IN_PLACE and MPI_STATUS_IGNORE. These sentinels are variables, which the
// bindings recognize by their addresses.
#pragma once

namespace strictmpi::api::fortran {

// A sentinel's addresses: in a common block, and in mpi_f08.
struct Sentinel {
  bool is(const void* address) const { return address == in_common || address == in_f08; }

  void* in_common;
  // The second address differs only if mpi_f08 has a variable of its own.
  void* in_f08 = in_common;
};

struct Sentinels {
  Sentinel bottom;
  Sentinel in_place;
  Sentinel buffer_automatic;
  Sentinel status_ignore;
  Sentinel statuses_ignore;
  Sentinel errcodes_ignore;
  Sentinel unweighted;
  Sentinel weights_empty;
  Sentinel argv_null;
  Sentinel argvs_null;
};

// Each ABI defines the sentinels in its fortran/symbols.cpp, since their symbols differ.
extern const Sentinels sentinels;

}  // namespace strictmpi::api::fortran
