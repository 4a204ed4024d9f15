// Rank 0 sends bursts of small messages, more than it has flags for receipts, and cancels some. The other ranks take
// them in a random order and in all the ways that there are. The arguments are a seed, and how the job ends.
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { kRounds = 12, kMostMessages = 700 };
typedef enum { kPostedFirst, kReceived, kProbed, kMatchedProbe, kCancelled, kWays } Way;

static struct {
  int receiver;
  Way way;
  int value;
} messages[kMostMessages];
static MPI_Request requests[kMostMessages];
static int values[kMostMessages];

static void send_all(int count) {
  for (int tag = 0; tag < count; tag++) {
    MPI_Isend(&messages[tag].value, 1, MPI_INT, messages[tag].receiver, tag, MPI_COMM_WORLD, &requests[tag]);
    if (messages[tag].way == kCancelled) MPI_Cancel(&requests[tag]);
  }
  for (int tag = 0; tag < count; tag++) {
    MPI_Status status;
    int is_cancelled;
    MPI_Wait(&requests[tag], &status);
    MPI_Test_cancelled(&status, &is_cancelled);
    if (is_cancelled != (messages[tag].way == kCancelled)) MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

static void receive(int tag) {
  const Way way = messages[tag].way;
  if (way == kPostedFirst) MPI_Wait(&requests[tag], MPI_STATUS_IGNORE);
  if (way == kProbed) MPI_Probe(0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (way == kProbed || way == kReceived) MPI_Recv(&values[tag], 1, MPI_INT, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (way == kMatchedProbe) {
    MPI_Message message;
    MPI_Mprobe(0, tag, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(&values[tag], 1, MPI_INT, &message, MPI_STATUS_IGNORE);
  }
  if (way != kCancelled && values[tag] != messages[tag].value) MPI_Abort(MPI_COMM_WORLD, 2);
}

static void run_round(int rank, int size) {
  const int count = 1 + rand() % kMostMessages;
  const int first = rand() % count;
  for (int tag = 0; tag < count; tag++) {
    messages[tag].receiver = 1 + rand() % (size - 1);
    messages[tag].way = (Way)(rand() % kWays);
    messages[tag].value = rand();
    if (messages[tag].receiver == rank && messages[tag].way == kPostedFirst)
      MPI_Irecv(&values[tag], 1, MPI_INT, 0, tag, MPI_COMM_WORLD, &requests[tag]);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) send_all(count);
  for (int index = 0; index < count; index++) {
    const int tag = (first + count - index) % count;
    if (messages[tag].receiver == rank) receive(tag);
  }
  // A cancelled message must be gone before its tag is used again.
  MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
  int rank;
  int size;
  int last = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  srand(atoi(argv[1]));
  for (int round = 0; round < kRounds; round++) run_round(rank, size);
  if (strcmp(argv[2], "lost") == 0 && rank == 0) MPI_Send(&last, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
  if (strcmp(argv[2], "cycle") == 0)
    MPI_Recv(&last, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
