// Prints how each kind of race has ended. The first argument is the seed of delays. With a second, rank 0 is then
// killed by that signal. A stored recording follows this program's MPI calls, so they must stay as they are.

#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { SENDERS = 3, ROUNDS = 3, KINDS = 5 };

static unsigned seed;

static void delay(void) {
  usleep(rand_r(&seed) % 2000);
}

static void probe_all(int tag) {
  for (int left = SENDERS, polls = 0; left > 0; polls++, delay()) {
    int has_come = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &has_come, &status);
    if (!has_come) continue;
    MPI_Recv(NULL, 0, MPI_INT, status.MPI_SOURCE, tag, MPI_COMM_WORLD, &status);
    printf("probe %d after %d\n", status.MPI_SOURCE, polls);
    left--;
  }
}

static void complete_all(int tag, int kind) {
  MPI_Request requests[SENDERS];
  int indices[SENDERS];
  for (int i = 0; i < SENDERS; i++) MPI_Irecv(NULL, 0, MPI_INT, i + 1, tag, MPI_COMM_WORLD, &requests[i]);
  for (int left = SENDERS, count = 1; left > 0; left -= count, delay()) {
    if (kind == 2) MPI_Waitany(SENDERS, requests, indices, MPI_STATUS_IGNORE);
    if (kind == 3) MPI_Waitsome(SENDERS, requests, &count, indices, MPI_STATUSES_IGNORE);
    if (kind == 4) MPI_Testany(SENDERS, requests, indices, &count, MPI_STATUS_IGNORE);
    for (int i = 0; i < count; i++) printf("%d ", indices[i]);
    puts("completed");
  }
}

static void receive_all(int tag) {
  const int kind = tag % KINDS;
  MPI_Status status;
  for (int i = 0; kind == 0 && i < SENDERS; i++) {
    MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &status);
    printf("received %d\n", status.MPI_SOURCE);
  }
  if (kind == 1) probe_all(tag);
  if (kind > 1) complete_all(tag, kind);
}

static void draw_tickets(int rank) {
  static int counter;
  const int one = 1;
  int tickets[SENDERS + 1];
  int own = 0;
  MPI_Win window;
  MPI_Win_create(&counter, sizeof counter, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  delay();
  MPI_Win_lock(rank % 2 == 0 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, 1, 0, window);
  MPI_Fetch_and_op(&one, &own, MPI_INT, 1, 0, MPI_SUM, window);
  MPI_Win_unlock(1, window);
  MPI_Win_free(&window);
  MPI_Gather(&own, 1, MPI_INT, tickets, 1, MPI_INT, 0, MPI_COMM_WORLD);
  for (int i = 0; rank == 0 && i <= SENDERS; i++) printf("ticket %d\n", tickets[i]);
}

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  seed = (unsigned)strtoul(argv[1], NULL, 10) * (SENDERS + 1) + rank;
  for (int tag = 0; tag < ROUNDS * KINDS; tag++) {
    if (tag % KINDS == 0) draw_tickets(rank);
    delay();
    if (rank > 0) MPI_Send(NULL, 0, MPI_INT, 0, tag, MPI_COMM_WORLD);
    if (rank == 0) receive_all(tag);
  }
  fflush(stdout);
  if (rank == 0 && argc > 2) raise((int)strtol(argv[2], NULL, 10));
  MPI_Finalize();
}
