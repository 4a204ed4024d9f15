// Usage: endurance KIND STEPS, on two ranks. It prints by how many kilobytes the larger peak of memory has grown since
// the first twentieth of the steps, or for a sender that outruns its receiver, since the start.
#include "usage.h"

enum { BATCH = 50, PAYLOAD = 4096 };

static char payload[PAYLOAD];

static void messages(long step) {
  static int values[BATCH];
  MPI_Request requests[BATCH];
  for (int index = 0; index < BATCH; index++) {
    const int tag = (int)((step * BATCH + index) % 1000003);
    if (rank == step % 2) MPI_Isend(&values[index], 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD, &requests[index]);
    if (rank != step % 2) MPI_Irecv(&values[index], 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD, &requests[index]);
  }
  MPI_Waitall(BATCH, requests, MPI_STATUSES_IGNORE);
}

// Five of them.
static void objects(long step) {
  MPI_Comm comm;
  MPI_Group group;
  MPI_Info info;
  MPI_Datatype type;
  MPI_Request request;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_group(comm, &group);
  MPI_Info_create(&info);
  MPI_Type_vector(2, 1, 2 + (int)(step % 1000), MPI_CHAR, &type);
  MPI_Type_commit(&type);
  MPI_Bcast_init(payload, 1, type, 0, comm, info, &request);
  MPI_Start(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
  MPI_Type_free(&type);
  MPI_Info_free(&info);
  MPI_Group_free(&group);
  MPI_Comm_free(&comm);
}

// It takes in all that has come each time, as a program that also waits for other things would.
static void receive_slowly(long step) {
  if (step % 16 == 0) usleep(20);
  int is_there = 0;
  MPI_Iprobe(0, 1, MPI_COMM_WORLD, &is_there, MPI_STATUS_IGNORE);
  MPI_Recv(payload, PAYLOAD, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void blocking_sends(long step) {
  if (rank == 1) return receive_slowly(step);
  MPI_Send(payload, PAYLOAD, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
}

static void freed_sends(long step) {
  if (rank == 1) return receive_slowly(step);
  MPI_Request request;
  MPI_Isend(payload, PAYLOAD, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
  MPI_Request_free(&request);
}

static void buffered_sends(long step) {
  if (rank == 1) return receive_slowly(step);
  if (step == 0) MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
  MPI_Bsend(payload, PAYLOAD, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*step)(long);
    int warms_up;
  } kinds[] = {{"messages", messages, 1},
               {"objects", objects, 1},
               {"blocking-sends", blocking_sends, 0},
               {"freed-sends", freed_sends, 0},
               {"buffered-sends", buffered_sends, 0}};
  start_mpi(MPI_THREAD_SINGLE);
  CHECK(argc == 3);
  int kind = 0;
  while (strcmp(kinds[kind].name, argv[1]) != 0) CHECK(++kind < LENGTH(kinds));

  const long steps = atol(argv[2]);
  long before = 0;
  for (long step = 0; step < steps; step++) {
    if (step == (kinds[kind].warms_up ? steps / 20 : 0)) before = kilobytes_of("VmHWM:");
    kinds[kind].step(step);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  print_most_of_all_ranks(kilobytes_of("VmHWM:") - before);
  MPI_Finalize();
}
