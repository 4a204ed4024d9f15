"""Deadlocks, dependence on buffering, and lost messages."""

import pytest
from conftest import execute
from errmsgs.examples import check_variant, variant

HELPERS = """
  #include <pthread.h>
  #include <unistd.h>

  #define SEND(to, tag, comm) MPI_Send(NULL, 0, MPI_INT, to, tag, comm)
  #define RECEIVE(from, tag, comm) MPI_Recv(NULL, 0, MPI_INT, from, tag, comm, MPI_STATUS_IGNORE)

  static MPI_Win make_window(void) {
    MPI_Win win;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    return win;
  }

  static MPI_Group only(int rank) {
    MPI_Group world, group;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &rank, &group);
    MPI_Group_free(&world);
    return group;
  }
"""


def stuck(name, finding, example, ranks=2, says=(), **fields):
    return variant(name, finding, example, ranks, says, definitions=HELPERS, **fields)


VARIANTS = [
    stuck("wildcards", "deadlock.cycle", ranks=3, says=["any tag from any of ranks 0-2"], example="""
+ if (rank == 0) SEND(1, 0, MPI_COMM_WORLD), SEND(2, 0, MPI_COMM_WORLD);
+ else
  RECEIVE(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD); // here
"""),
    stuck("probes", "deadlock.cycle", example="""
+ MPI_Request request;
+ MPI_Isend(NULL, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
  MPI_Probe(1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // here
  RECEIVE(1 - rank, 0, MPI_COMM_WORLD);
+ MPI_Wait(&request, MPI_STATUS_IGNORE);
"""),
    stuck("a wait for any, once the last rank that could end it has finalized", "deadlock.cycle", ranks=3, example="""
  MPI_Request requests[2];
  int index;
  if (rank == 0) {
    MPI_Irecv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, &requests[0]); // and here
    MPI_Irecv(NULL, 0, MPI_INT, 2, 0, MPI_COMM_WORLD, &requests[1]); // and here
    MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE); // here
    SEND(1, 0, MPI_COMM_WORLD);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
  if (rank == 1) RECEIVE(0, 0, MPI_COMM_WORLD), SEND(0, 0, MPI_COMM_WORLD); // and here
  if (rank == 2) usleep(400000);
+ if (rank == 2) SEND(0, 0, MPI_COMM_WORLD);
"""),
    stuck("some ranks, while the others work on", "deadlock.cycle", ranks=4, says=["ranks 0, 2 can never"], example="""
  int steps = 100;
- steps = -1;
  for (int step = 0; rank % 2 == 1 && step != steps; step++) {
    MPI_Sendrecv(NULL, 0, MPI_INT, 4 - rank, 0, NULL, 0, MPI_INT, 4 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
+ if (rank == 0) SEND(2, 0, MPI_COMM_WORLD);
  if (rank == 2) RECEIVE(0, 0, MPI_COMM_WORLD); // and here
  MPI_Barrier(MPI_COMM_WORLD); // here
"""),
    stuck("barriers on two communicators", "deadlock.cycle", says=["on another communicator"], example="""
  MPI_Comm comms[] = {MPI_COMM_WORLD, MPI_COMM_NULL};
  MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
- MPI_Barrier(comms[rank]); // here
+ MPI_Barrier(comms[1]);
  MPI_Comm_free(&comms[1]);
"""),
    stuck("a collective on a communicator that the other has freed", "deadlock.finalized",
          says=["if it passes elsewhere"], example="""
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
- if (rank == 0)
  MPI_Bcast(&rank, 1, MPI_INT, 0, comm); // here
  MPI_Comm_free(&comm);
"""),
    stuck("a message on another communicator", "deadlock.finalized", says=["on another communicator"], example="""
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
- if (rank == 0) SEND(1, 0, MPI_COMM_WORLD); // and here
+ if (rank == 0) SEND(1, 0, comm);
  if (rank == 1) RECEIVE(0, 0, comm); // here
  MPI_Comm_free(&comm);
"""),
    stuck("a message from another source", "deadlock.finalized", ranks=3,
          says=["pending from rank 2", "since rank 1 called"], example="""
  if (rank == 2) SEND(0, 0, MPI_COMM_WORLD); // and here
- if (rank == 0) RECEIVE(1, 0, MPI_COMM_WORLD); // here
+ if (rank == 0) RECEIVE(2, 0, MPI_COMM_WORLD);
"""),
    stuck("a synchronous send with another tag", "deadlock.cycle",
          says=["waiting for tag 4 from rank 0; a message with tag 0 from rank 0 is pending"], example="""
- if (rank == 0) MPI_Ssend(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD); // here
+ if (rank == 0) MPI_Ssend(NULL, 0, MPI_INT, 1, 4, MPI_COMM_WORLD);
  if (rank == 1) RECEIVE(0, 4, MPI_COMM_WORLD); // and here
"""),
    stuck("a lock that is held over a barrier", "deadlock.cycle", says=["the lock at rank 0, held by rank"], example="""
  MPI_Win win = make_window();
  if (rank == 1) MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win); // and here
  MPI_Barrier(MPI_COMM_WORLD);
- if (rank == 0) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win); // here
+ if (rank == 0) MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
  MPI_Barrier(MPI_COMM_WORLD); // and here
  MPI_Win_unlock(0, win);
  MPI_Win_free(&win);
"""),
    stuck("epochs that are started before they are posted", "deadlock.cycle", says=["to call MPI_Win_post"], example="""
  MPI_Win win = make_window();
  MPI_Group other = only(1 - rank);
+ MPI_Win_post(other, 0, win);
  MPI_Win_start(other, 0, win); // here
- MPI_Win_post(other, 0, win);
  MPI_Win_complete(win);
  MPI_Win_wait(win);
  MPI_Group_free(&other);
  MPI_Win_free(&win);
"""),
    stuck("an exposure that is never accessed", "deadlock.cycle", says=["to call MPI_Win_complete"], example="""
  MPI_Win win = make_window();
  MPI_Group other = only(1 - rank);
  if (rank == 0) MPI_Win_post(other, 0, win);
  if (rank == 0) MPI_Win_wait(win); // here
+ if (rank == 1) MPI_Win_start(other, 0, win), MPI_Win_complete(win);
  MPI_Group_free(&other);
  MPI_Win_free(&win); // and here
"""),
    stuck("a thread that the main one joins", "deadlock.cycle", example="""
  int rank;

  void *work(void *unused) {
+   if (rank == 0) SEND(1, 0, MPI_COMM_WORLD);
+   else
    RECEIVE(1 - rank, 0, MPI_COMM_WORLD); // here
    return NULL;
  }

  int main(void) {
    pthread_t thread;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &rank);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    MPI_Finalize();
  }
"""),
    stuck("a thread that has outlived the main one", "deadlock.cycle", ranks=1, example="""
  void *work(void *unused) {
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &(int){0});
    usleep(100000);
-   RECEIVE(0, 0, MPI_COMM_WORLD); // here
    exit(MPI_Finalize());
  }

  int main(void) {
    pthread_create(&(pthread_t){0}, NULL, work, NULL);
    pthread_exit(NULL);
  }
"""),
    stuck("a busy thread that may not call MPI", "deadlock.cycle", ranks=1, says=["MPI_THREAD_FUNNELED"], example="""
  void *work(void *unused) {
    for (;;) usleep(1000);
  }

  int main(void) {
    pthread_t thread;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    pthread_create(&thread, NULL, work, NULL);
-   RECEIVE(0, 0, MPI_COMM_WORLD); // here
    MPI_Finalize();
  }
"""),
    stuck("sends that are too large to buffer", "deadlock.cycle", example="""
  enum { COUNT = 300 << 20 };
  char *data = calloc(COUNT, 1);
- MPI_Send(data, COUNT, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD); // here
  free(data);
"""),
    stuck("a lost message that stalls a barrier first", "message.lost", says=["seen 50 times"], example="""
  for (int step = 0; step < 50; step++) {
    if (rank == 0) SEND(1, 0, MPI_COMM_WORLD); // here
+   if (rank == 1) RECEIVE(0, 0, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
  }
"""),
    stuck("a freed send on a freed communicator", "message.lost", example="""
  MPI_Comm comm;
  MPI_Request request;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Issend(NULL, 0, MPI_INT, 1 - rank, 0, comm, &request); // here
+ MPI_Cancel(&request);
  MPI_Request_free(&request);
  MPI_Comm_free(&comm);
"""),
    stuck("a buffered send that is only probed", "message.lost", example="""
  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
  if (rank == 0) MPI_Bsend(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD); // here
  if (rank == 1) MPI_Probe(0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
+ if (rank == 1) RECEIVE(0, 0, MPI_COMM_WORLD);
"""),
]


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_variant(workspace, entry, says):
    check_variant(workspace, entry, says)


RING = """int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    char token = 0;
    #define SEND MPI_Send(&token, 1, MPI_CHAR, (rank + 1) % size, 0, MPI_COMM_WORLD)
    #define RECEIVE MPI_Recv(&token, 1, MPI_CHAR, (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
"""


def test_a_ring_of_64_that_receives_first_is_one_short_finding(workspace):
    result = workspace.run("-n", 64, "--fail-on", "never", workspace.build_body(RING + "RECEIVE; SEND;"))
    assert (result.status, result.ids) == (66, ["deadlock.cycle"])
    [location] = result.findings[0]["locations"]
    assert location["ranks"] == result.findings[0]["ranks"] == list(range(64))
    assert len(result.stderr.splitlines()) <= 40


def test_the_run_goes_on_after_it_has_depended_on_buffering(workspace):
    program = workspace.build_body(RING + 'for (int step = 0; step < 1000; step++) { SEND; RECEIVE; } puts("done");')
    result = workspace.run("-n", 5, "--fail-on", "never", program)
    assert (result.status, result.ids, result.stdout) == (0, ["deadlock.buffering"], "done\n" * 5)
    halted = workspace.run("-n", 5, "--halt-on-error", program)
    assert (halted.status, halted.ids, halted.stdout) == (66, ["deadlock.buffering"], "")


def test_a_stall_is_told_even_if_the_job_aborts_before_the_receive(workspace):
    result = workspace.run("-n", 2, workspace.build_body(RING + "SEND; MPI_Abort(MPI_COMM_WORLD, 3);"))
    assert (result.status, result.ids) == (3, ["deadlock.buffering", "exit.abort"])


def test_a_program_that_was_started_alone(workspace):
    ran = execute(workspace.build_body(RING + 'printf("unfinished"); RECEIVE;'))
    assert (ran.returncode, ran.stdout) == (66, "unfinished")
    assert "error[deadlock.cycle]: rank 0 can never go on: rank 0 waits for itself" in ran.stderr
