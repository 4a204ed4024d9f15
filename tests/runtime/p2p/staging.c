// Each rank sends large messages to the next, several at a time and more than its staging area holds. Their sizes,
// alignments, layouts and calls are random. The argument is a seed.
#include <mpi.h>
#include <stdlib.h>

enum { kRounds = 30, kAtOnce = 12, kMostWords = 1 << 19, kSlack = 2000 };
typedef enum { kNonblocking, kBlocking, kPersistent, kStrided, kCancelled, kWays } Way;

typedef struct {
  int words;
  int stride;
  Way way;
  int* sent;
  int* received;
} Message;

static int sent[kAtOnce][kMostWords + kSlack];
static int received[kAtOnce][2 * kMostWords + 4 * kSlack];

static void receive(const Message* message, int source, int tag, MPI_Request* request) {
  const int capacity = message->words + rand() % kSlack;
  MPI_Datatype element;
  MPI_Type_create_resized(MPI_INT, 0, message->stride * (MPI_Aint)sizeof(int), &element);
  MPI_Type_commit(&element);
  if (message->way == kBlocking) {
    MPI_Recv(message->received, capacity, element, source, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  } else if (message->way != kCancelled) {
    MPI_Irecv(message->received, capacity, element, source, tag, MPI_COMM_WORLD, request);
  }
  MPI_Type_free(&element);
}

static void send(const Message* message, int target, int tag, MPI_Request* request) {
  if (message->way == kPersistent) {
    MPI_Send_init(message->sent, message->words, MPI_INT, target, tag, MPI_COMM_WORLD, request);
    MPI_Start(request);
  } else {
    MPI_Isend(message->sent, message->words, MPI_INT, target, tag, MPI_COMM_WORLD, request);
  }
  if (message->way == kCancelled) MPI_Cancel(request);
}

static void run_round(int first_tag, int source, int target) {
  Message messages[kAtOnce];
  MPI_Request sends[kAtOnce];
  MPI_Request receives[kAtOnce];
  for (int index = 0; index < kAtOnce; index++) {
    Message* message = &messages[index];
    message->words = 2049 + rand() % ((kMostWords - 2049) >> rand() % 8);
    message->way = (Way)(rand() % kWays);
    message->stride = message->way == kStrided ? 2 : 1;
    message->sent = sent[index] + rand() % kSlack;
    message->received = received[index] + rand() % kSlack;
    for (int word = 0; word < message->words; word++) message->sent[word] = word * 1000 + first_tag + index;
    message->received[message->words * message->stride] = -1;
    send(message, target, first_tag + index, &sends[index]);
    receives[index] = MPI_REQUEST_NULL;
  }
  for (int index = kAtOnce - 1; index >= 0; index--)
    receive(&messages[index], source, first_tag + index, &receives[index]);
  MPI_Waitall(kAtOnce, receives, MPI_STATUSES_IGNORE);
  MPI_Waitall(kAtOnce, sends, MPI_STATUSES_IGNORE);
  for (int index = 0; index < kAtOnce; index++) {
    const Message* message = &messages[index];
    if (message->way == kPersistent) MPI_Request_free(&sends[index]);
    for (int word = 0; message->way != kCancelled && word <= message->words; word++) {
      const int expected = word < message->words ? word * 1000 + first_tag + index : -1;
      if (message->received[word * message->stride] != expected) MPI_Abort(MPI_COMM_WORLD, 1);
    }
  }
}

int main(int argc, char** argv) {
  int rank;
  int size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  srand(atoi(argv[1]));
  for (int round = 0; round < kRounds; round++) run_round(round * kAtOnce, (rank + size - 1) % size, (rank + 1) % size);
  MPI_Finalize();
}
