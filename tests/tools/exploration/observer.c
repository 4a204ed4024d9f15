// Runs a program from order_model.py, and appends what its ranks have observed to a file, as one line.
// A line of the script is a rank, an action, a peer, a tag and the value of the message. -1 is a wildcard.

#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { MOST_RANKS = 4, MOST_REQUESTS = 8, TEXT_BYTES = 128 };

typedef struct {
  char action[16];
  int peer;
  int tag;
  int value;
} Step;

static const MPI_Comm world = MPI_COMM_WORLD;
static MPI_Win window;
static MPI_Request requests[MOST_REQUESTS];
static int values[MOST_REQUESTS];
static int started;
static int last_source;
static char observed[TEXT_BYTES];

#define IS(name) (strcmp(step.action, name) == 0)

static void observe(int value) {
  const size_t length = strlen(observed);
  snprintf(observed + length, TEXT_BYTES - length, " %d", value);
}

static void receive(int source, int tag) {
  int value = 0;
  MPI_Status status;
  MPI_Recv(&value, 1, MPI_INT, source, tag, world, &status);
  last_source = status.MPI_SOURCE;
  observe(value);
}

static void communicate(Step step) {
  const int source = step.peer < 0 ? MPI_ANY_SOURCE : step.peer;
  const int tag = step.tag < 0 ? MPI_ANY_TAG : step.tag;
  MPI_Status status;
  int flag = 0;
  if (IS("send")) MPI_Send(&step.value, 1, MPI_INT, step.peer, tag, world);
  if (IS("ssend")) MPI_Ssend(&step.value, 1, MPI_INT, step.peer, tag, world);
  if (IS("bsend")) MPI_Bsend(&step.value, 1, MPI_INT, step.peer, tag, world);
  if (IS("answer")) MPI_Bsend(&step.value, 1, MPI_INT, last_source, tag, world);
  if (IS("recv")) receive(source, tag);
  if (IS("probe")) {
    MPI_Probe(source, tag, world, &status);
    receive(status.MPI_SOURCE, status.MPI_TAG);
  }
  if (IS("iprobe")) {
    MPI_Iprobe(source, tag, world, &flag, &status);
    observe(flag ? status.MPI_SOURCE : -1);
    receive(flag ? status.MPI_SOURCE : source, tag);
  }
  if (IS("isend") || IS("issend") || IS("irecv")) values[started++] = step.value;
  if (IS("isend")) MPI_Isend(&values[started - 1], 1, MPI_INT, step.peer, tag, world, &requests[started - 1]);
  if (IS("issend")) MPI_Issend(&values[started - 1], 1, MPI_INT, step.peer, tag, world, &requests[started - 1]);
  if (IS("irecv")) MPI_Irecv(&values[started - 1], 1, MPI_INT, source, tag, world, &requests[started - 1]);
}

static void complete(Step step) {
  int indices[MOST_REQUESTS];
  int result = 0;
  if (IS("waitany")) MPI_Waitany(started, requests, &result, MPI_STATUS_IGNORE);
  if (IS("testall")) MPI_Testall(started, requests, &result, MPI_STATUSES_IGNORE);
  if (IS("waitany") || IS("testall")) observe(result);
  if (IS("waitsome")) MPI_Waitsome(started, requests, &result, indices, MPI_STATUSES_IGNORE);
  for (int i = 0; IS("waitsome") && i < result; i++) observe(indices[i]);
  if (IS("waitall")) MPI_Waitall(started, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; IS("waitall") && i < started; i++) observe(values[i]);
}

// Both ways of counting take one number from a counter at rank 0.
static void count(Step step) {
  const int one = 1;
  int old = 0;
  MPI_Win_lock(IS("fetch") ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, 0, 0, window);
  if (IS("fetch")) MPI_Fetch_and_op(&one, &old, MPI_INT, 0, 0, MPI_SUM, window);
  if (IS("lock")) MPI_Get(&old, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
  MPI_Win_flush(0, window);
  const int next = old + 1;
  if (IS("lock")) MPI_Put(&next, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
  MPI_Win_unlock(0, window);
  observe(old);
}

static void perform(Step step) {
  int sum = 0;
  communicate(step);
  complete(step);
  if (IS("fetch") || IS("lock")) count(step);
  if (IS("barrier")) MPI_Barrier(world);
  if (IS("bcast")) MPI_Bcast(&step.value, 1, MPI_INT, step.peer, world);
  if (IS("reduce")) MPI_Reduce(&step.value, &sum, 1, MPI_INT, MPI_SUM, step.peer, world);
}

int main(int argc, char** argv) {
  static int counter;
  static char all[MOST_RANKS][TEXT_BYTES];
  int rank = 0;
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world, &rank);
  MPI_Comm_size(world, &size);
  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
  MPI_Win_create(&counter, sizeof counter, 1, MPI_INFO_NULL, world, &window);

  FILE* script = fopen(argv[1], "r");
  Step step;
  int actor = 0;
  while (fscanf(script, "%d %15s %d %d %d", &actor, step.action, &step.peer, &step.tag, &step.value) == 5) {
    if (actor == rank) perform(step);
  }
  fclose(script);

  MPI_Allgather(observed, TEXT_BYTES, MPI_CHAR, all, TEXT_BYTES, MPI_CHAR, world);
  if (rank == 0) {
    FILE* outcomes = fopen(argv[2], "a");
    for (int each = 0; each < size; each++) fprintf(outcomes, "%s%c", all[each], each + 1 < size ? ',' : '\n');
    fclose(outcomes);
  }
  MPI_Win_free(&window);
  MPI_Finalize();
}
