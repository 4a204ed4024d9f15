#pragma once

namespace strictmpi::api::fortran {

// Fortran's special arguments are variables that are known by their addresses.
struct Sentinel {
  bool is(const void* address) const { return address == in_common || address == in_f08; }

  void* in_common;
  // Only if mpi_f08 has a variable of its own.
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

// Each ABI has its own symbols for them.
extern const Sentinels sentinels;

}  // namespace strictmpi::api::fortran
