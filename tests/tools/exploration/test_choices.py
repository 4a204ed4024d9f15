"""Each kind of choice hides a failure that --explore finds, blames on its call and can replay."""

import shlex

import pytest
from conftest import without_sanitizers
from errmsgs.examples import lines_marked

START = """
  #define WORLD MPI_COMM_WORLD
  #define SEND(value, to) MPI_Send(&(int){value}, 1, MPI_INT, to, 0, WORLD)
  #define RECEIVE(from) (MPI_Recv(&value, 1, MPI_INT, from, 0, WORLD, MPI_STATUS_IGNORE), value)
  int value = 0, values[2], flag = 0, index, indices[2];
  MPI_Request requests[2];
  MPI_Status status;
"""

TWO_RECEIVES = """
  if (rank == 1) SEND(1, 0), SEND(2, 0);
  for (int i = 0; rank == 0 && i < 2; i++) MPI_Irecv(&values[i], 1, MPI_INT, 1, 0, WORLD, &requests[i]);
  MPI_Barrier(WORLD);
"""
WINDOW = "MPI_Win win;\nMPI_Win_create(&value, sizeof value, 1, MPI_INFO_NULL, WORLD, &win);"

# Each program aborts in one order. The text is what the marked call does there.
PROGRAMS = {
    "a wildcard receive": (3, "takes the message from rank 2", """
  if (rank > 0) usleep(20000 * (rank - 1)), SEND(rank, 0);
  if (rank == 0 && RECEIVE(MPI_ANY_SOURCE) == 2) abort(); // here
  if (rank == 0) RECEIVE(2);"""),
    "a wildcard probe": (3, "sees the message from rank 2", """
  if (rank > 0) usleep(20000 * (rank - 1)), SEND(rank, 0);
  if (rank == 0) MPI_Probe(MPI_ANY_SOURCE, 0, WORLD, &status); // here
  if (rank == 0 && status.MPI_SOURCE == 2) abort();
  if (rank == 0) RECEIVE(1), RECEIVE(2);"""),
    "MPI_Waitany": (2, "completes its 2nd request", TWO_RECEIVES + """
  if (rank == 0) MPI_Waitany(2, requests, &index, &status); // here
  if (rank == 0 && index == 1) abort();
  if (rank == 0) MPI_Wait(&requests[1], &status);"""),
    "MPI_Waitsome": (2, "completes its 1st request", TWO_RECEIVES + """
  if (rank == 0) MPI_Waitsome(2, requests, &index, indices, MPI_STATUSES_IGNORE); // here
  if (rank == 0 && index != 2) abort();"""),
    "a test": (2, "says 'not yet'", TWO_RECEIVES + """
  if (rank == 0) MPI_Testall(2, requests, &flag, MPI_STATUSES_IGNORE); // here
  if (rank == 0 && !flag) abort();"""),
    "a test with a few tries": (2, "says 'not yet'", """
  if (rank == 0) MPI_Irecv(values, 1, MPI_INT, 1, 0, WORLD, requests), SEND(0, 1);
  if (rank == 1) RECEIVE(0), usleep(20000), SEND(1, 0);
  for (int left = 3; rank == 0 && !flag && left > 0; left--, usleep(50000)) MPI_Test(requests, &flag, &status); // here
  if (rank == 0 && !flag) abort();"""),
    "a probe after a barrier": (2, "says 'not yet'", """
  if (rank == 1) MPI_Isend(&value, 1, MPI_INT, 0, 0, WORLD, requests);
  MPI_Barrier(WORLD);
  if (rank == 0) MPI_Iprobe(1, 0, WORLD, &flag, &status); // here
  if (rank == 0 && !flag) abort();
  rank == 0 ? RECEIVE(1) : MPI_Wait(requests, &status);"""),
    "a broadcast as a barrier": (2, "returns before all ranks have entered it", """
  if (rank == 1) usleep(200000), fclose(fopen("ready", "w"));
  MPI_Bcast(&value, 1, MPI_INT, 0, WORLD); // here
  if (rank == 0) flag = access("ready", F_OK) == 0;
  MPI_Barrier(WORLD);
  if (rank == 0 && (remove("ready"), !flag)) abort();"""),
    "a cancelled receive": (2, "is cancelled", """
  if (rank == 0) MPI_Irecv(values, 1, MPI_INT, 1, 0, WORLD, requests); // here
  if (rank == 1) MPI_Isend(&value, 1, MPI_INT, 0, 0, WORLD, requests);
  MPI_Barrier(WORLD);
  if (rank == 0) MPI_Cancel(requests);
  MPI_Wait(requests, &status);
  MPI_Test_cancelled(&status, &flag);
  if (flag) abort();"""),
    "a lock": (3, "rank 2 is next at rank 0", WINDOW + """
  usleep(20000 * rank);
  if (rank > 0) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win); // here
  if (rank > 0) MPI_Put(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, win), MPI_Win_unlock(0, win);
  MPI_Win_free(&win);
  if (value == 1) abort();"""),
    "an atomic access": (3, "rank 2 is next at rank 0", WINDOW + """
  MPI_Win_fence(0, win);
  usleep(20000 * rank);
  if (rank > 0) MPI_Accumulate(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_REPLACE, win); // here
  MPI_Win_fence(0, win);
  MPI_Win_free(&win);
  if (value == 1) abort();"""),
}

THREADS = """#include <mpi.h>
#include <pthread.h>
#include <unistd.h>
static void *take_one(void *is_late) {
  int count, data[8];
  MPI_Status status;
  if (is_late) usleep(100000);
  MPI_Probe(1, 0, MPI_COMM_WORLD, &status);
  MPI_Get_count(&status, MPI_INT, &count);
  MPI_Recv(data, count, MPI_INT, 1, 0, MPI_COMM_WORLD, &status);
  return NULL;
}
int main(void) {
  int rank, level, data[8] = {0};
  pthread_t threads[2];
  MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (long i = 0; i < 2; i++) {
    if (rank == 0) pthread_create(&threads[i], NULL, take_one, (void *)i);
    if (rank == 1) MPI_Send(data, 2 + 6 * i, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  for (int i = 0; rank == 0 && i < 2; i++) pthread_join(threads[i], NULL);
  return MPI_Finalize();
}
"""


def deciding_lines(finding):
    return [location["stack"][0]["line"] for location in finding["locations"] if location["role"] == "decided"]


@pytest.mark.parametrize("ranks, outcome, body", PROGRAMS.values(), ids=PROGRAMS)
def test_the_failure_is_blamed_on_its_choice(workspace, ranks, outcome, body):
    program = workspace.build_body(START + body)
    result = workspace.run("-n", ranks, "--explore", 20, program)
    assert (result.status, result.ids) == (134, ["exit.signal"]), result.stderr
    [finding] = result.findings
    assert deciding_lines(finding) == lines_marked(program.with_suffix(".c").read_text(), "here"), result.stderr
    assert f"in the failing run: {outcome}" in result.stderr and "in a passing run: " in result.stderr
    replayed = workspace.run(*shlex.split(finding["orders"]["replay"])[1:])
    assert (replayed.status, replayed.ids) == (134, ["exit.signal"]), replayed.stderr


def test_a_null_peer_and_a_completion_that_has_been_seen_leave_no_choice(workspace):
    program = workspace.build_body(START + """
  MPI_Irecv(values, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
  MPI_Ibarrier(WORLD, &requests[1]);
  while (!flag) MPI_Request_get_status(requests[1], &flag, &status);
  MPI_Testall(2, requests, &flag, MPI_STATUSES_IGNORE);
  if (!flag) abort();""")
    result = workspace.run("-n", 2, "--explore", 20, program)
    result.assert_clean()
    assert result.exploration["complete"]


def test_what_a_probe_has_seen_and_what_the_program_has_completed_stays_so(workspace):
    program = workspace.build_body(START + """
  int query(void *state, MPI_Status *result) { return MPI_Status_set_cancelled(result, 0); }
  int release(void *state) { return MPI_SUCCESS; }
  MPI_Grequest_start(query, release, (MPI_Grequest_cancel_function *)release, NULL, requests);
  MPI_Grequest_complete(requests[0]);
  MPI_Test(requests, &flag, &status);
  if (!flag) abort();
  if (rank == 1) MPI_Isend(NULL, 0, MPI_INT, 0, 1, WORLD, requests), SEND(1, 0), MPI_Wait(requests, &status);
  if (rank == 0) MPI_Probe(1, 0, WORLD, &status), MPI_Iprobe(1, MPI_ANY_TAG, WORLD, &flag, &status), RECEIVE(1);
  if (rank == 0) MPI_Recv(NULL, 0, MPI_INT, 1, 1, WORLD, &status);
  if (!flag) abort();""")
    workspace.run("-n", 2, "--explore", 20, program).assert_clean()


def test_a_probe_that_sees_the_next_rounds_message_is_among_the_deciding_calls(workspace):
    program = workspace.build_body(START + """
  for (int round = 0; round < 2; round++, usleep(50000)) {
    MPI_Issend(&round, 1, MPI_INT, 1 - rank, 0, WORLD, &requests[0]);
    for (int stage = 0; stage < 2; stage += flag) {
      MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &flag, &status); // here
      if (flag && RECEIVE(1 - rank) != round) abort();
      MPI_Test(&requests[stage], &flag, &status);
      if (flag && stage == 0) MPI_Ibarrier(WORLD, &requests[1]);
    }
  }""")
    result = workspace.run("-n", 2, "--explore", 50, "--grace", 0.2, program)
    [line] = lines_marked(program.with_suffix(".c").read_text(), "here")
    assert result.ids == ["exit.signal"] and line in deciding_lines(result.findings[0]), result.stderr


def test_two_threads_that_probe_and_then_receive(workspace):
    result = workspace.run("-n", 2, "--explore", 20, workspace.build(THREADS, "-pthread"))
    assert result.ids == ["message.truncated"], result.stderr
    assert set(deciding_lines(result.findings[0])) <= {8, 10} and "goes next" in result.stderr


def test_a_send_that_is_cancelled_in_one_order_and_received_in_another(workspace):
    program = workspace.build_body(START + """
  if (rank == 0) MPI_Irecv(values, 1, MPI_INT, 1, 0, WORLD, requests);
  MPI_Barrier(WORLD);
  if (rank == 1) MPI_Issend(&value, 1, MPI_INT, 0, 0, WORLD, requests), MPI_Cancel(requests);
  if (rank == 1) MPI_Wait(requests, &status), MPI_Test_cancelled(&status, &flag);
  if (flag) return MPI_Abort(WORLD, 3);
  if (rank == 0) MPI_Wait(requests, &status);""")
    result = workspace.run("-n", 2, "--explore", 20, program)
    assert (result.status, result.ids) == (3, ["exit.abort"]), result.stderr
    assert "in the failing run: is cancelled" in result.stderr


@without_sanitizers
def test_a_wait_for_any_that_only_buffering_ends(workspace):
    program = workspace.build_body(START + """
  MPI_Isend(&rank, 1, MPI_INT, 1 - rank, 0, WORLD, &requests[0]);
  MPI_Isend(&rank, 1, MPI_INT, 1 - rank, 0, WORLD, &requests[1]);
  MPI_Waitany(2, requests, &index, &status);
  RECEIVE(1 - rank), RECEIVE(1 - rank);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);""")
    assert workspace.run("-n", 2, "--explore", 20, program).ids == ["deadlock.buffering"]
