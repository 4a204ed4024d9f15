#include "kernels.h"

enum { MOST_PENDING = 10000, SIDE = 256 };

static MPI_Datatype every_fourth;
static double grids[2][SIDE + 2][SIDE];

static void round_trip(int count, MPI_Datatype type) {
  if (rank < partner) MPI_Send(outgoing, count, type, partner, 0, MPI_COMM_WORLD);
  MPI_Recv(incoming, count, type, partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank > partner) MPI_Send(outgoing, count, type, partner, 0, MPI_COMM_WORLD);
}

static void contiguous(void) {
  round_trip(amount, MPI_DOUBLE);
}

static void make_strided_type(void) {
  MPI_Type_vector(amount, 1, 4, MPI_DOUBLE, &every_fourth);
  MPI_Type_commit(&every_fourth);
}

static void strided(void) {
  round_trip(1, every_fourth);
}

static void free_strided_type(void) {
  MPI_Type_free(&every_fourth);
}

static void burst(int is_reversed) {
  static MPI_Request requests[MOST_PENDING];
  for (int index = 0; index < amount; index++) {
    if (rank < partner) {
      MPI_Isend(&outgoing[index], 1, MPI_DOUBLE, partner, index, MPI_COMM_WORLD, &requests[index]);
    } else {
      const int tag = is_reversed ? amount - 1 - index : index;
      MPI_Irecv(&incoming[index], 1, MPI_DOUBLE, partner, tag, MPI_COMM_WORLD, &requests[index]);
    }
  }
  MPI_Waitall(amount, requests, MPI_STATUSES_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
}

static void exchange(void) {
  MPI_Request requests[2];
  MPI_Irecv(incoming, amount, MPI_DOUBLE, partner, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Isend(outgoing, amount, MPI_DOUBLE, partner, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void burst_in_order(void) {
  burst(0);
}

static void burst_in_reverse(void) {
  burst(1);
}

static void stencil(void) {
  static int step = 0;
  double(*old)[SIDE] = grids[step % 2];
  double(*next)[SIDE] = grids[++step % 2];
  const int above = (rank + size - 1) % size;
  const int below = (rank + 1) % size;
  MPI_Request requests[4];
  MPI_Irecv(old[0], SIDE, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(old[SIDE + 1], SIDE, MPI_DOUBLE, below, 1, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(old[SIDE], SIDE, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(old[1], SIDE, MPI_DOUBLE, above, 1, MPI_COMM_WORLD, &requests[3]);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  double heat = 0;
  for (int row = 1; row <= SIDE; row++) {
    for (int column = 1; column < SIDE - 1; column++) {
      const double around = old[row - 1][column] + old[row + 1][column] + old[row][column - 1] + old[row][column + 1];
      next[row][column] = 1 + around / 4;
      heat += next[row][column];
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, &heat, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

const struct Kernel kMessageKernels[] = {
    {"round-trip", contiguous},
    {"strided", strided, make_strided_type, free_strided_type},
    {"burst", burst_in_order},
    {"reversed-burst", burst_in_reverse},
    {"stencil", stencil},
    {"exchange", exchange},
    {0},
};
