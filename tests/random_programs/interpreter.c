// Runs a script from scripts.py. A line is a rank, an action, and five numbers whose meaning is the action's.

#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { COMMS = 4, TYPES = 7, MOST_RANKS = 16, MOST_PENDING = 256, BUFFER_BYTES = 1 << 22 };

typedef struct {
  char action[32];
  MPI_Comm comm;
  // Also a root, a lock's target or a time.
  int peer;
  // Also an operation, or the kind of a lock.
  int tag;
  MPI_Datatype type;
  int count;
} Step;

static MPI_Comm comms[COMMS];
static MPI_Datatype types[TYPES] = {MPI_INT, MPI_UNSIGNED, MPI_PACKED};
static MPI_Win window;
static MPI_Request requests[MOST_PENDING];
static void* buffers[MOST_PENDING];
static int pending;
static char outgoing[BUFFER_BYTES];
static char incoming[BUFFER_BYTES];

static void set_up(int rank) {
  comms[0] = MPI_COMM_WORLD;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comms[1]);
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &comms[2]);
  MPI_Comm_dup(MPI_COMM_WORLD, &comms[3]);
  MPI_Type_vector(2, 1, 3, MPI_INT, &types[3]);
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &types[4]);
  MPI_Type_create_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){0, 8, 16}, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE, types[4]},
                         &types[5]);
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_INT, MPI_LONG}, &types[6]);
  for (int type = 3; type < TYPES; type++) MPI_Type_commit(&types[type]);
  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
  void* base = NULL;
  MPI_Win_allocate(MOST_RANKS * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
}

static void tear_down(void) {
  MPI_Win_free(&window);
  for (int type = 3; type < TYPES; type++) MPI_Type_free(&types[type]);
  for (int comm = 1; comm < COMMS; comm++) MPI_Comm_free(&comms[comm]);
}

#define IS(name) (strcmp(step.action, name) == 0)

static void* new_buffer(void) {
  return buffers[pending] = calloc(BUFFER_BYTES, 1);
}

static int communicate(Step step) {
  const int source = step.peer < 0 ? MPI_ANY_SOURCE : step.peer;
  const int tag = step.tag < 0 ? MPI_ANY_TAG : step.tag;
  MPI_Request* request = &requests[pending];
  if (IS("send")) return MPI_Send(outgoing, step.count, step.type, step.peer, tag, step.comm);
  if (IS("ssend")) return MPI_Ssend(outgoing, step.count, step.type, step.peer, tag, step.comm);
  if (IS("bsend")) return MPI_Bsend(outgoing, step.count, step.type, step.peer, tag, step.comm);
  if (IS("isend")) return MPI_Isend(outgoing, step.count, step.type, step.peer, tag, step.comm, request);
  if (IS("issend")) return MPI_Issend(outgoing, step.count, step.type, step.peer, tag, step.comm, request);
  if (IS("irsend")) return MPI_Irsend(outgoing, step.count, step.type, step.peer, tag, step.comm, request);
  if (IS("irecv")) return MPI_Irecv(new_buffer(), step.count, step.type, source, tag, step.comm, request);
  if (IS("mrecv")) {
    MPI_Message message;
    MPI_Mprobe(source, tag, step.comm, &message, MPI_STATUS_IGNORE);
    return MPI_Mrecv(incoming, step.count, step.type, &message, MPI_STATUS_IGNORE);
  }
  if (IS("probe")) MPI_Probe(source, tag, step.comm, MPI_STATUS_IGNORE);
  if (IS("recv") || IS("probe"))
    return MPI_Recv(incoming, step.count, step.type, source, tag, step.comm, MPI_STATUS_IGNORE);
  return -1;
}

static int complete(Step step) {
  int indices[MOST_PENDING];
  int done = 0;
  if (IS("waitall")) {
    MPI_Testall(pending, requests, &done, MPI_STATUSES_IGNORE);
    MPI_Waitall(pending, requests, MPI_STATUSES_IGNORE);
  } else if (IS("waitany")) {
    while (done != MPI_UNDEFINED) MPI_Waitany(pending, requests, &done, MPI_STATUS_IGNORE);
  } else if (IS("waitsome")) {
    while (done != MPI_UNDEFINED) MPI_Waitsome(pending, requests, &done, indices, MPI_STATUSES_IGNORE);
  } else {
    return -1;
  }
  for (; pending > 0; buffers[pending] = NULL) free(buffers[--pending]);
  return MPI_SUCCESS;
}

// Rank i sends i + j + count elements to rank j, and with a tag, one more to the step's peer.
static int alltoallv(Step step) {
  int rank = 0;
  int sent[MOST_RANKS];
  int expected[MOST_RANKS];
  int offsets[MOST_RANKS];
  MPI_Comm_rank(step.comm, &rank);
  for (int other = 0; other < MOST_RANKS; other++) {
    expected[other] = rank + other + step.count;
    sent[other] = expected[other] + (other == step.peer ? step.tag : 0);
    offsets[other] = other * (2 * MOST_RANKS + step.count);
  }
  return MPI_Alltoallv(outgoing, sent, offsets, step.type, incoming, expected, offsets, step.type, step.comm);
}

static int collective(Step step) {
  const int count = step.count;
  MPI_Datatype type = step.type;
  MPI_Op op = step.tag == 0 ? MPI_SUM : MPI_MAX;
  MPI_Request* request = &requests[pending];
  if (IS("barrier")) return MPI_Barrier(step.comm);
  if (IS("ibarrier")) return MPI_Ibarrier(step.comm, request);
  if (IS("bcast")) return MPI_Bcast(incoming, count, type, step.peer, step.comm);
  if (IS("ibcast")) return MPI_Ibcast(new_buffer(), count, type, step.peer, step.comm, request);
  if (IS("gather")) return MPI_Gather(outgoing, count, type, incoming, count, type, step.peer, step.comm);
  if (IS("scatter")) return MPI_Scatter(outgoing, count, type, incoming, count, type, step.peer, step.comm);
  if (IS("allgather")) return MPI_Allgather(outgoing, count, type, incoming, count, type, step.comm);
  if (IS("alltoall")) return MPI_Alltoall(outgoing, count, type, incoming, count, type, step.comm);
  if (IS("alltoallv")) return alltoallv(step);
  if (IS("reduce")) return MPI_Reduce(outgoing, incoming, count, type, op, step.peer, step.comm);
  if (IS("allreduce")) return MPI_Allreduce(outgoing, incoming, count, type, op, step.comm);
  if (IS("in-place")) return MPI_Allreduce(MPI_IN_PLACE, incoming, count, type, op, step.comm);
  if (IS("iallreduce")) return MPI_Iallreduce(outgoing, new_buffer(), count, type, op, step.comm, request);
  if (IS("scan")) return MPI_Scan(outgoing, incoming, count, type, op, step.comm);
  if (IS("dup")) {
    MPI_Comm_dup(step.comm, &step.comm);
    return MPI_Comm_free(&step.comm);
  }
  return -1;
}

static int open_epoch(int (*open)(MPI_Group, int, MPI_Win), int peer) {
  MPI_Group all;
  MPI_Group one;
  MPI_Win_get_group(window, &all);
  MPI_Group_incl(all, 1, &peer, &one);
  open(one, 0, window);
  MPI_Group_free(&all);
  return MPI_Group_free(&one);
}

static int one_sided(Step step, int rank) {
  if (IS("fence")) return MPI_Win_fence(step.tag ? MPI_MODE_NOSUCCEED : 0, window);
  if (IS("put")) return MPI_Put(outgoing, 1, step.type, step.peer, rank, 1, MPI_INT, window);
  if (IS("lock")) return MPI_Win_lock(step.tag ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, step.peer, 0, window);
  if (IS("unlock")) return MPI_Win_unlock(step.peer, window);
  if (IS("post")) return open_epoch(MPI_Win_post, step.peer);
  if (IS("start")) return open_epoch(MPI_Win_start, step.peer);
  if (IS("complete")) return MPI_Win_complete(window);
  if (IS("winwait")) return MPI_Win_wait(window);
  return -1;
}

static void perform(Step step, int rank) {
  if (IS("exit")) exit(0);
  if (IS("crash")) abort();
  if (IS("abort")) MPI_Abort(MPI_COMM_WORLD, 3);
  requests[pending] = MPI_REQUEST_NULL;
  if (IS("sleep")) {
    usleep(step.peer);
  } else if (communicate(step) && complete(step) && collective(step) && one_sided(step, rank)) {
    fprintf(stderr, "no such action: %s\n", step.action);
    exit(2);
  }
  if (requests[pending] != MPI_REQUEST_NULL) pending++;
}

// For some ranks, starts a process that stops the rank at random times, wherever it is.
static void stop_now_and_then(unsigned* seed) {
  const pid_t rank = getpid();
  if (rand_r(seed) % 3 != 0 || fork() != 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  while (getppid() == rank) {
    usleep(rand_r(seed) % 30000);
    kill(rank, SIGSTOP);
    usleep(rand_r(seed) % 25000);
    kill(rank, SIGCONT);
  }
  _exit(0);
}

static void delay(unsigned* seed) {
  static const int kMicroseconds[] = {1, 1, 1, 1, 1, 50, 50, 500, 4000, 12000};
  usleep(kMicroseconds[rand_r(seed) % 10]);
}

// A second argument is the seed of delays.
int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  set_up(rank);
  unsigned seed = argc > 2 ? (unsigned)strtoul(argv[2], NULL, 10) * MOST_RANKS + rank : 0;
  if (argc > 2) stop_now_and_then(&seed);
  FILE* script = fopen(argv[1], "r");
  Step step;
  int actor = 0;
  int comm = 0;
  int type = 0;
  while (fscanf(script, "%d %31s %d %d %d %d %d", &actor, step.action, &comm, &step.peer, &step.tag, &type,
                &step.count) == 7) {
    step.comm = comms[comm];
    step.type = types[type];
    if (actor == rank && argc > 2) delay(&seed);
    if (actor == rank) perform(step, rank);
  }
  fclose(script);
  tear_down();
  MPI_Finalize();
}
