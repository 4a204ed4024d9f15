// Two ranks follow a script, in which each step is a letter and the rank that acts. All sends are one repeated call,
// and so are all receives. A message holds its number, which the receiver checks.
#include <mpi.h>
#include <unistd.h>

static int sent;
static int received;

int main(int argc, char** argv) {
  int rank;
  int expected = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int step = 1; step < argc; step++) {
    const char what = argv[step][0];
    if (argv[step][1] - '0' != rank) continue;
    if (what == 'w') usleep(20);
    if (what == 'W') usleep(5000);
    if (what == 's') {
      sent++;
      MPI_Send(&sent, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
    }
    if (what == 'r') {
      MPI_Recv(&received, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      if (received != ++expected) MPI_Abort(MPI_COMM_WORLD, 1);
    }
  }
  MPI_Finalize();
}
