// Pieces of plain MPI to be timed, on an even number of ranks.
#pragma once

#include <mpi.h>

enum { MEBIBYTE = 1 << 20 };

// A list of them ends with one that has no name.
struct Kernel {
  const char* name;
  void (*run)(void);
  // Both are optional, and not timed.
  void (*set_up)(void);
  void (*tear_down)(void);
};

extern const struct Kernel kMessageKernels[], kCollectiveKernels[], kWindowKernels[], kFileKernels[], kGrowthKernels[];

extern int rank, size, partner;
// The number after the kernel's name, for those that take one.
extern int amount;
// Each has a mebibyte for every rank.
extern double *outgoing, *incoming;
