// The amount is the doubles that each rank gives, or gives to each other.
#include "kernels.h"

static void allreduce(void) {
  MPI_Allreduce(outgoing, incoming, amount, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void reduce(void) {
  MPI_Reduce(outgoing, incoming, amount, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
}

static void reduce_scatter(void) {
  MPI_Reduce_scatter_block(outgoing, incoming, amount, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void broadcast(void) {
  MPI_Bcast(incoming, amount, MPI_DOUBLE, 0, MPI_COMM_WORLD);
}

static void allgather(void) {
  MPI_Allgather(outgoing, amount, MPI_DOUBLE, incoming, amount, MPI_DOUBLE, MPI_COMM_WORLD);
}

static void alltoall(void) {
  MPI_Alltoall(outgoing, amount, MPI_DOUBLE, incoming, amount, MPI_DOUBLE, MPI_COMM_WORLD);
}

const struct Kernel kCollectiveKernels[] = {
    {"allreduce", allreduce},
    {"reduce", reduce},
    {"reduce-scatter", reduce_scatter},
    {"broadcast", broadcast},
    {"allgather", allgather},
    {"alltoall", alltoall},
    {0},
};
