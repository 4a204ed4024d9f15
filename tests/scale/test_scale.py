"""Many ranks and long runs. ENDURANCE multiplies the length of the latter."""

import os
import resource
from pathlib import Path

import pytest
from conftest import without_sanitizers

pytestmark = without_sanitizers

HERE = Path(__file__).parent
ENDURANCE = int(os.environ.get("ENDURANCE", 1))
MEGABYTE = 1024


def limited(which, limit):
    return {"preexec_fn": lambda: resource.setrlimit(which, (limit, limit))}


def with_open_files(limit):
    return limited(resource.RLIMIT_NOFILE, limit)


@pytest.mark.parametrize("ranks, open_files", [(1024, 1024), (45, 64)])
def test_more_ranks_than_the_launcher_may_have_files_for(workspace, ranks, open_files):
    result = workspace.run("-n", ranks, workspace.link(HERE / "crowd.c"), **with_open_files(open_files))
    result.assert_clean()
    kilobytes, *greetings = sorted(result.stdout.splitlines())
    assert greetings == sorted(f"rank {rank}" for rank in range(ranks))
    assert int(kilobytes) < 8 * MEGABYTE


def test_a_deadlock_of_very_many_ranks_is_one_short_finding(workspace):
    program = workspace.build_body("MPI_Ssend(&rank, 1, MPI_INT, (rank + 1) % 1024, 0, MPI_COMM_WORLD);")
    result = workspace.run("-n", 1024, program, **with_open_files(1024))
    assert (result.status, result.ids) == (66, ["deadlock.cycle"]), result.stderr
    assert result.findings[0]["ranks"] == list(range(1024))
    assert len(result.stderr.splitlines()) < 20


def growth_in(workspace, kind, steps):
    result = workspace.run("-n", 2, workspace.link(HERE / "endurance.c", "-O2"), kind, steps)
    result.assert_clean()
    return int(result.stdout)


@pytest.mark.parametrize("kind, steps", [("messages", 20_000), ("objects", 100_000)])
def test_memory_stays_flat(workspace, kind, steps):
    assert growth_in(workspace, kind, ENDURANCE * steps) < MEGABYTE


@pytest.mark.parametrize("kind", ["blocking-sends", "freed-sends", "buffered-sends"])
def test_a_sender_that_outruns_its_receiver_is_held_back(workspace, kind):
    """All its messages would take 400 MB."""
    assert growth_in(workspace, kind, 100_000) < 100 * MEGABYTE


def test_a_sender_is_not_held_back_for_a_receiver_that_waits_for_it(workspace):
    program = workspace.build_body("""
        static char payload[8000];
        MPI_Request request;
        if (rank == 1) MPI_Barrier(MPI_COMM_WORLD);
        for (int message = 0; message < 3000; message++) {
          if (rank == 1) MPI_Recv(payload, sizeof payload, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
          if (rank == 0) MPI_Isend(payload, sizeof payload, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
          if (rank == 0) MPI_Request_free(&request);
        }
        if (rank == 0) MPI_Barrier(MPI_COMM_WORLD);""")
    workspace.run("-n", 2, program).assert_clean()


def test_the_deepest_datatype_can_be_used_on_a_small_stack(workspace):
    program = workspace.build_body("""
        static int sent[1001], received[1001];
        MPI_Datatype type = MPI_INT;
        for (int depth = 0; depth < 1000; depth++) {
          MPI_Datatype parts[] = {MPI_INT, type};
          MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){4 * (depth + 1), 0}, parts, &type);
          if (depth > 0) MPI_Type_free(&parts[1]);
        }
        MPI_Type_commit(&type);
        sent[0] = 7;
        MPI_Sendrecv(sent, 1, type, 0, 0, received, 1001, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
        MPI_Type_free(&type);
        if (received[1000] != 7) return 1;""")
    workspace.run(program, **limited(resource.RLIMIT_STACK, 512 << 10)).assert_clean()


def test_a_recursion_that_reaches_a_call_in_very_many_ways_takes_little_memory(workspace):
    result = workspace.run(workspace.build("""
        #include <mpi.h>
        #include <stdio.h>
        #include <sys/resource.h>
        static void visit(int depth) {
          if (depth == 0) MPI_Bcast(&depth, 1, MPI_INT, 0, MPI_COMM_SELF);
          if (depth > 0) visit(depth - 1);
          if (depth > 0) visit(depth - 1);
        }
        int main(void) {
          struct rusage usage;
          MPI_Init(0, 0);
          visit(18);
          MPI_Finalize();
          getrusage(RUSAGE_SELF, &usage);
          printf("%ld", usage.ru_maxrss);
        }"""))
    result.assert_clean()
    assert int(result.stdout) < 50 * MEGABYTE


def test_a_late_mistake_in_a_recursion_keeps_the_frames_outside_it(workspace):
    result = workspace.run(workspace.build("""#include <mpi.h>
        static int leaves;
        static void visit(int depth) {
          if (depth == 0) MPI_Bcast(&depth, 1, ++leaves == 5000 ? MPI_FLOAT : MPI_INT, 0, MPI_COMM_SELF);
          if (depth > 0) visit(depth - 1);
          if (depth > 0) visit(depth - 1);
        }
        int main(void) {
          MPI_Init(0, 0);
          visit(12);
          visit(12);
          MPI_Finalize();
        }"""))
    assert result.ids == ["variable.type"]
    assert [frame["line"] for frame in result.findings[0]["locations"][0]["stack"]] == [4, 6, 11]


def test_appending_to_a_buffer_seldom_moves_it(workspace):
    result = workspace.run(workspace.build_body("""
        enum { kStep = 512, kSteps = 8000 };
        char *log = NULL;
        long moved = 0;
        for (long step = 0; step < kSteps; step++) {
          const long before = (long)log;
          log = realloc(log, (step + 1) * kStep);
          if ((long)log != before) moved += step * kStep;
          MPI_Bcast(log + step * kStep, kStep, MPI_BYTE, 0, MPI_COMM_SELF);
        }
        free(log);
        printf("%ld", moved / (kSteps * kStep));"""))
    result.assert_clean()
    # A move at each step gives 4,000. The C library itself remaps the block now and then.
    assert int(result.stdout) < 400
