"""Dependence on buffering is proved from the order of calls, whichever rank is late."""

from dataclasses import replace

import pytest
from errmsgs.examples import check_variant, variant

HELPERS = """
  #include <pthread.h>
  #include <unistd.h>
  #define SEND(to, tag) MPI_Send(NULL, 0, MPI_INT, to, tag, MPI_COMM_WORLD)
  #define RECEIVE(from, tag) MPI_Recv(NULL, 0, MPI_INT, from, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  #define ISEND(to, tag, request) MPI_Isend(NULL, 0, MPI_INT, to, tag, MPI_COMM_WORLD, request)
  #define IRECEIVE(from, tag, request) MPI_Irecv(NULL, 0, MPI_INT, from, tag, MPI_COMM_WORLD, request)
"""
each_late_rank = pytest.mark.parametrize("late", [-1, 0, 1], ids=["in step", "0 late", "1 late"])


def delay(late):
    return f"  if (rank == {late}) usleep(60000);\n"


def dependent(name, example, ranks=2, says=(), **fields):
    return variant(name, "deadlock.buffering", example, ranks, says, definitions=HELPERS, **fields)


DEPENDENT = [
    dependent("crossing sends", says=["rank 0 waits for 1, which waits for 0"], example="""
+ if (rank == 1) RECEIVE(0, 0);
  SEND(1 - rank, 0); // here
- if (rank == 1) RECEIVE(0, 0);
  if (rank == 0) RECEIVE(1, 0);
"""),
    dependent("a site whose sends have run ahead before", example="""
  for (int step = 0; step < 300; step++) {
    if (rank == 1 && step % 100 == 0) usleep(10000);
-   int crosses = step == 250;
+   int crosses = 0;
    if (rank == 1 && !crosses) RECEIVE(0, 0);
    if (rank == 0 || crosses) SEND(1 - rank, 0); // here
    if (crosses) RECEIVE(1 - rank, 0);
  }
"""),
    dependent("a ring", ranks=4, says=["ranks 0-3 can go on only"], example="""
+ if (rank == 0) RECEIVE(MPI_ANY_SOURCE, 0);
  SEND((rank + 1) % 4, 0); // here
+ if (rank != 0)
  RECEIVE(MPI_ANY_SOURCE, 0);
"""),
    dependent("a send before a barrier, and its receive after", ranks=3, says=["ranks 0, 2 can go on"], example="""
+ MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 2) SEND(0, 0); // here
- MPI_Barrier(MPI_COMM_WORLD); // and here
  if (rank == 0) RECEIVE(2, 0);
"""),
    dependent("receives in the other order", says=["a message with tag 1 from rank 0 is pending"], example="""
  MPI_Request request;
  if (rank == 0) {
    ISEND(1, 1, &request); // and here
-   MPI_Wait(&request, MPI_STATUS_IGNORE); // here
    SEND(1, 2);
+   MPI_Wait(&request, MPI_STATUS_IGNORE);
  } else {
    RECEIVE(0, 2); // and here
    RECEIVE(0, 1);
  }
"""),
    dependent("a wildcard that only one rank can answer", ranks=3, example="""
+ if (rank == 0) SEND(1, 2);
  if (rank == 0) SEND(1, 1); // here
- if (rank == 0) SEND(1, 2);
  if (rank == 1) MPI_Probe(MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // and here
  if (rank == 1) RECEIVE(0, 2), RECEIVE(0, 1);
"""),
    dependent("a third rank between the two", ranks=3, example="""
+ if (rank == 0) SEND(2, 0);
  if (rank == 0) SEND(1, 0); // here
- if (rank == 0) SEND(2, 0);
  if (rank == 2) RECEIVE(0, 0), SEND(1, 0); // and here
  if (rank == 1) RECEIVE(2, 0), RECEIVE(0, 0); // and here
"""),
    dependent("a test before the wait", example="""
  MPI_Request request;
  int done;
  ISEND(1 - rank, 0, &request); // and here
  usleep(10000);
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
- MPI_Wait(&request, MPI_STATUS_IGNORE); // here
  RECEIVE(1 - rank, 0);
+ MPI_Wait(&request, MPI_STATUS_IGNORE);
"""),
    dependent("a buffer that is detached before the receive", example="""
  void *buffer;
  int size;
  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
  MPI_Bsend(NULL, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD); // and here
- MPI_Buffer_detach(&buffer, &size); // here
  RECEIVE(1 - rank, 0);
+ MPI_Buffer_detach(&buffer, &size);
"""),
    dependent("a send before a post", example="""
  MPI_Win win;
  MPI_Group all, other;
  MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_get_group(win, &all);
  MPI_Group_excl(all, 1, &rank, &other);
- if (rank == 0) SEND(1, 0); // here
  if (rank == 0) MPI_Win_post(other, 0, win), MPI_Win_wait(win);
  if (rank == 1) MPI_Win_start(other, 0, win), MPI_Win_complete(win); // and here
+ if (rank == 0) SEND(1, 0);
  if (rank == 1) RECEIVE(0, 0);
  MPI_Group_free(&all), MPI_Group_free(&other), MPI_Win_free(&win);
"""),
    dependent("large sends with eager buffering", options=["--buffering", "eager"], example="""
- static char sent[(64 << 10) + 1], received[sizeof sent];
+ static char sent[64 << 10], received[sizeof sent];
  MPI_Send(sent, sizeof sent, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD); // here
  MPI_Recv(received, sizeof sent, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
"""),
]


@each_late_rank
@pytest.mark.parametrize("entry, says", DEPENDENT)
def test_dependence_is_found(workspace, entry, says, late):
    check_variant(workspace, replace(entry, example=delay(late) + entry.example), says)


# In each, the run that happens would be stuck without buffering, but then another run is possible.
WITH_CHOICES = {
    "a wildcard that a late rank could answer": """
        MPI_Status first;
        if (rank == 0) SEND(1, 1), SEND(1, 0);
        if (rank == 2) usleep(100000), SEND(1, 0);
        if (rank == 1) {
          MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &first);
          RECEIVE(0, 1);
          RECEIVE(2 - first.MPI_SOURCE, 0);
        }""",
    "a probe whose answer decides the order": """
        int has_come;
        if (rank == 0) SEND(1, 0), SEND(1, 1), RECEIVE(1, 2);
        if (rank == 1) {
          usleep(50000);
          MPI_Iprobe(0, 1, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE);
          if (has_come) RECEIVE(0, 1), SEND(0, 2), RECEIVE(0, 0);
          else RECEIVE(0, 0), RECEIVE(0, 1), SEND(0, 2);
        }""",
    "a wait for any": """
        MPI_Request requests[2];
        int index;
        if (rank == 0) SEND(1, 1), SEND(1, 0);
        if (rank == 2) usleep(100000), SEND(1, 0);
        if (rank == 1) {
          IRECEIVE(0, 0, &requests[0]), IRECEIVE(2, 0, &requests[1]);
          MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
          RECEIVE(0, 1);
          MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        }""",
    "a receive that is cancelled too late": """
        MPI_Request request;
        MPI_Status status;
        int is_cancelled;
        if (rank == 0) SEND(1, 1), SEND(1, 0);
        if (rank == 1) {
          IRECEIVE(0, 0, &request);
          usleep(100000);
          MPI_Cancel(&request), MPI_Wait(&request, &status), MPI_Test_cancelled(&status, &is_cancelled);
          RECEIVE(0, 1);
          if (is_cancelled) RECEIVE(0, 0);
        }""",
    "sends that are only polled": """
        MPI_Request request;
        if (rank < 2) ISEND(1 - rank, 0, &request);
        for (int polls = 0, done = 0; rank < 2 && polls < 50 && !done; polls++, usleep(1000))
          MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        if (rank < 2) RECEIVE(1 - rank, 0), MPI_Wait(&request, MPI_STATUS_IGNORE);""",
}


@each_late_rank
@pytest.mark.parametrize("body", WITH_CHOICES.values(), ids=WITH_CHOICES)
def test_a_replay_that_had_another_way_proves_nothing(workspace, body, late):
    workspace.run("-n", 3, workspace.build_body(f"\n{HELPERS}{delay(late)}{body}")).assert_clean()


def test_a_receive_on_another_thread_is_not_ordered_after_a_send(workspace):
    program = workspace.build(f"""#include <mpi.h>{HELPERS}
        int rank;
        void *receive(void *unused) {{ usleep(50000); RECEIVE(1 - rank, 0); return NULL; }}
        int main(void) {{
          pthread_t thread;
          MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &rank);
          MPI_Comm_rank(MPI_COMM_WORLD, &rank);
          pthread_create(&thread, NULL, receive, NULL);
          SEND(1 - rank, 0);
          pthread_join(thread, NULL);
          return MPI_Finalize();
        }}""")
    result = workspace.run("-n", 2, program)
    result.assert_clean()
    assert "buffering-with-choices" in result.unchecked


def test_a_sender_runs_ahead_of_a_receiver_that_is_outside_mpi(workspace):
    result = workspace.run("-n", 2, workspace.build_body(f"""\n{HELPERS}
        for (int step = 0; rank == 0 && step < 20000; step++) SEND(1, 0);
        if (rank == 0) fclose(fopen("sent", "w"));
        while (access("sent", F_OK) != 0) usleep(1000);
        for (int step = 0; rank == 1 && step < 20000; step++) RECEIVE(0, 0);"""))
    result.assert_clean()


@each_late_rank
@pytest.mark.parametrize("exchange, ids", [
    ("SEND(1 - rank, 0); RECEIVE(1 - rank, 0);", ["deadlock.buffering"]),
    ("if (rank == 1) RECEIVE(0, 0); SEND(1 - rank, 0);", []),
], ids=["crossing", "in turn"])
def test_a_rank_that_aborts_before_its_send_is_matched_changes_nothing(workspace, exchange, ids, late):
    program = workspace.build_body(f"\n{HELPERS}{delay(late)}{exchange} MPI_Abort(MPI_COMM_WORLD, 3);")
    result = workspace.run("-n", 2, program)
    assert (result.status, result.ids) == (3, [*ids, "exit.abort"])


def test_a_rank_that_aborts_before_it_receives_a_rival_message_proves_nothing(workspace):
    result = workspace.run("-n", 3, workspace.build_body(f"""\n{HELPERS}
        if (rank == 1) usleep(100000), SEND(0, 0);
        if (rank == 2) SEND(0, 1), SEND(0, 0);
        if (rank == 0) RECEIVE(MPI_ANY_SOURCE, 0), RECEIVE(2, 1), MPI_Abort(MPI_COMM_WORLD, 3);"""))
    assert (result.status, result.ids) == (3, ["exit.abort"])


def test_dependence_is_found_across_hosts(cluster):
    program = cluster.build_body(f"\n{HELPERS}{delay(1)}SEND(1 - rank, 0); RECEIVE(1 - rank, 0);")
    assert cluster.run("-n", 2, program).ids == ["deadlock.buffering"]
