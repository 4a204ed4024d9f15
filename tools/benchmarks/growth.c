// Each has that amount of something at once. Its time should grow no faster than the amount does.
#include <stdlib.h>

#include "kernels.h"

// Visits each index once, in no order that a cache of the last place would help with.
static int shuffled(int index) {
  const long kPrime = 1000003;
  return (int)(index * kPrime % amount);
}

static void start_exchanges(double* cells, MPI_Request* requests) {
  for (int index = 0; index < amount; index++) {
    MPI_Irecv(&cells[shuffled(index)], 1, MPI_DOUBLE, partner, shuffled(index), MPI_COMM_WORLD, &requests[index]);
  }
  for (int index = 0; index < amount; index++) {
    MPI_Isend(outgoing, 1, MPI_DOUBLE, partner, index, MPI_COMM_WORLD, &requests[amount + index]);
  }
}

static void pending_requests(void) {
  MPI_Request* requests = malloc(2 * sizeof(MPI_Request) * amount);
  double* cells = calloc(amount, sizeof(double));
  start_exchanges(cells, requests);
  MPI_Waitall(2 * amount, requests, MPI_STATUSES_IGNORE);
  free(cells);
  free(requests);
}

static void unexpected_messages(void) {
  MPI_Request* requests = malloc(sizeof(MPI_Request) * amount);
  for (int index = 0; index < amount; index++) {
    MPI_Isend(outgoing, 1, MPI_DOUBLE, partner, index, MPI_COMM_WORLD, &requests[index]);
  }
  for (int index = 0; index < amount; index++) {
    MPI_Recv(incoming, 1, MPI_DOUBLE, MPI_ANY_SOURCE, shuffled(index), MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  for (int index = 0; index < amount; index++) MPI_Wait(&requests[shuffled(index)], MPI_STATUS_IGNORE);
  free(requests);
}

static void live_objects(void) {
  MPI_Datatype* types = malloc(sizeof(MPI_Datatype) * amount);
  for (int index = 0; index < amount; index++) {
    MPI_Type_contiguous(index, MPI_INT, &types[index]);
    MPI_Type_commit(&types[index]);
  }
  for (int index = 0; index < amount; index++) MPI_Type_free(&types[shuffled(index)]);
  free(types);
}

static void communicators(void) {
  MPI_Comm* comms = malloc(sizeof(MPI_Comm) * amount);
  for (int index = 0; index < amount; index++) MPI_Comm_dup(MPI_COMM_WORLD, &comms[index]);
  for (int index = 0; index < amount; index++) MPI_Barrier(comms[shuffled(index)]);
  for (int index = 0; index < amount; index++) MPI_Comm_free(&comms[shuffled(index)]);
  free(comms);
}

static void datatype_blocks(void) {
  int* displacements = malloc(sizeof(int) * amount);
  double* cells = calloc(4 * (size_t)amount, sizeof(double));
  for (int index = 0; index < amount; index++) displacements[index] = 2 * shuffled(index);
  MPI_Datatype type;
  MPI_Type_create_indexed_block(amount, 1, displacements, MPI_DOUBLE, &type);
  MPI_Type_commit(&type);
  MPI_Sendrecv(cells, 1, type, partner, 0, cells + 1, 1, type, partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Type_free(&type);
  free(cells);
  free(displacements);
}

const struct Kernel kGrowthKernels[] = {
    {"pending-requests", pending_requests}, {"unexpected-messages", unexpected_messages},
    {"live-objects", live_objects},         {"communicators", communicators},
    {"datatype-blocks", datatype_blocks},   {0},
};
