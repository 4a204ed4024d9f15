"""--record and --replay."""

import re
import struct
from pathlib import Path

import pytest
from conftest import BIN, Workspace, execute, without_sanitizers

RELEASED = Path(__file__).parents[1] / "strictmpi/released"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("racing")).link(Path(__file__).with_name("racing.c"), "-Werror")


def record(workspace, program, *arguments):
    return workspace.run("-n", 4, "--record", "order", program, *arguments)


def replay(workspace, program, *arguments):
    return workspace.run("-n", 4, "--replay", "order", program, *arguments)


def test_a_run_comes_back_the_same_whatever_the_delays(workspace, program):
    recorded = record(workspace, program, 1)
    recorded.assert_clean()
    for seed in (2, 3, 4):
        replayed = replay(workspace, program, seed)
        replayed.assert_clean()
        assert replayed.stdout == recorded.stdout
    assert workspace.run("-n", 4, program, 2).stdout != recorded.stdout


@pytest.mark.parametrize("signal", [6, 9])
def test_a_recording_survives_the_death_of_its_rank(workspace, program, signal):
    recorded = record(workspace, program, 1, signal)
    replayed = replay(workspace, program, 2, signal)
    assert (replayed.status, replayed.stdout) == (128 + signal, recorded.stdout) and recorded.stdout
    assert "diverged" not in replayed.stderr


def test_a_recording_survives_a_kill_of_mpiexec(workspace):
    program = workspace.build_body("""
  int value = rank;
  if (rank > 0) usleep(argc == rank ? 0 : 100000), MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  for (int i = 0; rank == 0 && i < 2; i++) MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, 0);
  if (rank == 0) fprintf(fopen("last", "w"), "%d", value), fflush(NULL);
  for (FILE *order; rank == 0 && argc == 1; usleep(1000), fclose(order)) {
    fseek(order = fopen("order", "r"), 32, SEEK_SET);
    if (getw(order) > 40) kill(getppid(), SIGKILL), pause();
  }""")
    assert execute(BIN / "mpiexec", "-n", 3, "--record", "order", program, cwd=workspace.folder).returncode == -9
    last = (workspace.folder / "last").read_text()
    workspace.run("-n", 3, "--replay", "order", program, "other delays").assert_clean()
    assert (workspace.folder / "last").read_text() == last


def test_more_choices_than_a_ring_holds(workspace):
    program = workspace.build_body("""
  unsigned digest = 0, value = rank;
  for (int i = 0; i < (rank == 0 ? 80000 : 40000); i++) {
    if (rank > 0) MPI_Send(&value, 1, MPI_UNSIGNED, 0, 0, MPI_COMM_WORLD);
    if (rank == 0) MPI_Recv(&value, 1, MPI_UNSIGNED, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, 0);
    digest = digest * 31 + value;
  }
  if (rank == 0) printf("%u\\n", digest);""")
    recorded = workspace.run("-n", 3, "--record", "order", program)
    replayed = workspace.run("-n", 3, "--replay", "order", program)
    assert (replayed.status, replayed.stdout, replayed.stderr) == (0, recorded.stdout, "")


@pytest.mark.parametrize("when_recorded, when_replayed", [([], ["slowly"]), (["slowly"], [])])
def test_a_shared_lock_overtakes_only_if_it_did(workspace, when_recorded, when_replayed):
    program = workspace.build_body("""
  static int counter;
  int one = 1, ticket;
  MPI_Win win;
  MPI_Win_create(&counter, sizeof counter, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  usleep(100000 * rank);
  MPI_Win_lock(rank == 1 ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, 0, 0, win);
  if (rank == 0 && argc > 1) sleep(1);
  MPI_Fetch_and_op(&one, &ticket, MPI_INT, 0, 0, MPI_SUM, win);
  MPI_Win_unlock(0, win);
  MPI_Win_free(&win);
  if (rank == 2) printf("%d\\n", ticket);""")
    recorded = workspace.run("-n", 3, "--record", "order", program, *when_recorded)
    replayed = workspace.run("-n", 3, "--replay", "order", program, *when_replayed)
    assert (replayed.stdout, replayed.stderr) == (recorded.stdout, "")


THREADS = """#include <mpi.h>
#include <pthread.h>
#include <unistd.h>
static MPI_Comm parents[2];
static int rank, late;
static void *exchange(void *index) {
  MPI_Comm own;
  if ((long)index == late) usleep(50000);
  MPI_Comm_dup(parents[(long)index], &own);
  if (rank == 0) MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, own, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Send(NULL, 0, MPI_INT, 0, 0, own);
  MPI_Comm_free(&own);
  return NULL;
}
int main(int argc, char **argv) {
  pthread_t threads[2];
  MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &late);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  late = argc - 1;
  for (long i = 0; i < 2; i++) MPI_Comm_dup(MPI_COMM_WORLD, &parents[i]);
  for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, exchange, (void *)i);
  for (long i = 0; i < 2; i++) pthread_join(threads[i], NULL), MPI_Comm_free(&parents[i]);
  return MPI_Finalize();
}
"""


def test_threads_that_make_their_communicators_in_another_order(workspace):
    program = workspace.build(THREADS, "-pthread")
    workspace.run("-n", 2, "--record", "order", program).assert_clean()
    workspace.run("-n", 2, "--replay", "order", program, "the other is late").assert_clean()


@without_sanitizers
def test_a_replay_under_gdb(workspace, program):
    recorded = record(workspace, program, 1)
    commands = "break MPI_Waitany\nrun\nshell sleep 1.5\ndelete\ncontinue\n"
    replayed = workspace.run("-n", 4, "--replay", "order", "--gdb", 0, program, 2, input=commands)
    printed = re.findall(r"(?:ticket|received|probe) \d.*|(?:\d )*completed", replayed.stdout)
    assert "Breakpoint 2" in replayed.stdout and printed == recorded.stdout.splitlines(), replayed.stdout
    assert "diverged" not in replayed.stderr


@without_sanitizers
def test_across_hosts(cluster, program):
    recorded = record(cluster, program, 1)
    replayed = replay(cluster, program, 2)
    assert (replayed.status, replayed.ids, replayed.stdout) == (0, [], recorded.stdout), replayed.stderr


SEND = "if (rank == {}) MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);"
RECEIVE = "if (rank == 0) MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);"
POLL = """MPI_Request request;
  if (rank == 0) MPI_Irecv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &request);
  for (int is_done = rank; !is_done && MPI_Wtime() > 0;) MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);"""


@pytest.mark.parametrize("before, after, says", [
    (SEND.format(1) + RECEIVE, "MPI_Barrier(MPI_COMM_WORLD);" + SEND.format(1) + RECEIVE, "which expects a wildcard"),
    (SEND.format(1) + RECEIVE, SEND.format(2) + RECEIVE, "whose next choices cannot be made"),
    (SEND.format(1) + POLL, SEND.format(2) + POLL, "whose next choices cannot be made"),
], ids=["another call", "another sender", "another sender and a loop"])
def test_a_program_that_diverges_is_told_where_and_goes_on(workspace, before, after, says):
    workspace.run("-n", 3, "--record", "order", workspace.build_body(before)).assert_clean()
    result = workspace.run("-n", 3, "--replay", "order", workspace.build_body(after))
    assert (result.status, result.ids) == (0, []) and "diverged" in result.unchecked, result.stderr
    assert says in result.stderr and "program.c:1" in result.stderr, result.stderr


@pytest.mark.parametrize("damage, ranks, says", [
    (lambda data: data[:-5], 4, "order is cut off"),
    (lambda data: data[:10], 4, "order is cut off"),
    (lambda data: data, 3, "order is a recording of 4 ranks, and this job has 3"),
    (lambda data: b"", 4, "order is no recording"),
    (lambda data: b'{"format": "strictmpi-report"}' * 3, 4, "order is no recording"),
    (lambda data: data[:16] + struct.pack("<I", 2) + data[20:], 4, "version 2, so it needs a later StrictMPI"),
    (lambda data: data[:40] + b"\xff" * (len(data) - 40), 4, "order is a damaged recording"),
], ids=["cut", "cut in the header", "ranks", "empty", "a report", "version", "damaged"])
def test_a_file_that_does_not_fit_is_refused(workspace, program, damage, ranks, says):
    record(workspace, program, 1)
    workspace.write("order", damage((workspace.folder / "order").read_bytes()))
    refused = execute(BIN / "mpiexec", "-n", ranks, "--replay", "order", program, 1, cwd=workspace.folder)
    assert (refused.returncode, refused.stdout) == (2, "") and says in refused.stderr, refused.stderr


def test_a_recording_of_version_1_is_followed(workspace, program):
    replayed = workspace.run("-n", 4, "--replay", RELEASED / "racing-1.replay", program, 2)
    assert (replayed.stderr, replayed.stdout) == ("", (RELEASED / "racing-1.txt").read_text())
