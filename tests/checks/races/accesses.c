// Makes the accesses that its arguments list, each as a letter, a rank and a cell or another rank. The last rank is
// their target.
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  int rank;
  int size;
  int* cells;
  MPI_Win win;
  int* buffers = calloc(argc, sizeof(int));
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int target = size - 1;
  MPI_Win_allocate(10 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win);
  MPI_Win_lock_all(0, win);
  for (int step = 1; step < argc; step++) {
    const char what = argv[step][0];
    const int actor = argv[step][1] - '0';
    const int where = argv[step][2] - '0';
    if (what == 's' && rank == where) MPI_Recv(NULL, 0, MPI_INT, actor, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank != actor) continue;
    buffers[step] = step;
    if (what == 's') MPI_Send(NULL, 0, MPI_INT, where, 0, MPI_COMM_WORLD);
    if (what == 'p') MPI_Put(&buffers[step], 1, MPI_INT, target, where, 1, MPI_INT, win);
    if (what == 'g') MPI_Get(&buffers[step], 1, MPI_INT, target, where, 1, MPI_INT, win);
    if (what == 'f') MPI_Win_flush(target, win);
    if (what == 'l') MPI_Win_flush_local(target, win);
  }
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  free(buffers);
  MPI_Finalize();
}
