// Usage: kernels [NAME [AMOUNT]]. Rank 0 prints the seconds that one run of the kernel takes. With no name, it only
// starts and ends.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels.h"

static const double kMeasuringSeconds = 0.15;

int rank, size, partner, amount;
double *outgoing, *incoming;

static const struct Kernel* find_kernel(const char* name) {
  const struct Kernel* lists[] = {kMessageKernels, kCollectiveKernels, kWindowKernels, kFileKernels, kGrowthKernels};
  for (size_t list = 0; list < sizeof lists / sizeof(void*); list++) {
    for (const struct Kernel* kernel = lists[list]; kernel->name != NULL; kernel++) {
      if (strcmp(kernel->name, name) == 0) return kernel;
    }
  }
  fprintf(stderr, "there is no kernel named %s\n", name);
  exit(2);
}

// Untouched pages would all be the system's one page of zeros.
static double* filled_array(void) {
  const size_t length = (size_t)size * MEBIBYTE / sizeof(double);
  double* array = malloc(length * sizeof(double));
  for (size_t index = 0; index < length; index++) array[index] = 1;
  return array;
}

static double seconds_for(const struct Kernel* kernel, long runs) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (long done = 0; done < runs; done++) kernel->run();
  double seconds = MPI_Wtime() - start;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

static void measure(const struct Kernel* kernel) {
  outgoing = filled_array();
  incoming = filled_array();
  if (kernel->set_up != NULL) kernel->set_up();
  kernel->run();
  long runs = 1;
  double seconds = 0;
  while ((seconds = seconds_for(kernel, runs)) < kMeasuringSeconds) runs *= 2;
  if (rank == 0) printf("%g\n", seconds / (double)runs);
  if (kernel->tear_down != NULL) kernel->tear_down();
  free(outgoing);
  free(incoming);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  partner = rank ^ 1;
  if (argc > 2) amount = atoi(argv[2]);
  if (argc > 1) measure(find_kernel(argv[1]));
  MPI_Finalize();
  return 0;
}
