// For very many ranks. Each prints a line, and the first then the most kilobytes that any has taken for itself.
#include "usage.h"

static void collectives(void) {
  long sum = rank;
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  CHECK(sum == (long)size * (size - 1) / 2);

  int* all = calloc(size, sizeof(int));
  MPI_Allgather(&rank, 1, MPI_INT, all, 1, MPI_INT, MPI_COMM_WORLD);
  for (int other = 0; other < size; other++) CHECK(all[other] == other);
  free(all);

  MPI_Comm third;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 3, -rank, &third);
  int highest = rank;
  MPI_Bcast(&highest, 1, MPI_INT, 0, third);
  CHECK(highest % 3 == rank % 3 && highest >= size - 3);
  MPI_Comm_free(&third);
}

static void each_to_each(void) {
  struct Cell {
    int value;
    int gap;
  }* cells = calloc(size, sizeof *cells);
  int* values = calloc(size, sizeof(int));
  MPI_Datatype spaced;
  MPI_Type_create_resized(MPI_INT, 0, sizeof *cells, &spaced);
  MPI_Type_commit(&spaced);
  for (int other = 0; other < size; other++) values[other] = rank * size + other;
  MPI_Alltoall(values, 1, MPI_INT, cells, 1, spaced, MPI_COMM_WORLD);
  for (int other = 0; other < size; other++) CHECK(cells[other].value == other * size + rank && cells[other].gap == 0);
  MPI_Alltoall(MPI_IN_PLACE, 0, MPI_INT, cells, 1, spaced, MPI_COMM_WORLD);
  for (int other = 0; other < size; other++) CHECK(cells[other].value == values[other]);
  MPI_Type_free(&spaced);
  free(values);
  free(cells);
}

static void ring(void) {
  const int before = (rank + size - 1) % size;
  int received = -1;
  MPI_Sendrecv(&rank, 1, MPI_INT, (rank + 1) % size, 0, &received, 1, MPI_INT, before, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  CHECK(received == before);
}

// A window gives each rank a vector clock, and the first rank gets them all.
static void puts_to_first(void) {
  int* cells;
  MPI_Win win;
  MPI_Win_allocate(rank == 0 ? size * (MPI_Aint)sizeof(int) : 0, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells,
                   &win);
  MPI_Win_fence(0, win);
  for (int round = 0; round < 2; round++) {
    MPI_Put(&rank, 1, MPI_INT, 0, rank, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
  }
  for (int other = 0; rank == 0 && other < size; other++) CHECK(cells[other] == other);
  MPI_Win_free(&win);
}

int main(void) {
  start_mpi(MPI_THREAD_SINGLE);
  collectives();
  each_to_each();
  ring();
  puts_to_first();
  printf("rank %d\n", rank);
  print_most_of_all_ranks(kilobytes_of("RssAnon:") + kilobytes_of("VmPTE:"));
  MPI_Finalize();
}
