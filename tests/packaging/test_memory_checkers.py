"""Correct programs run under other checkers with no noise from the library."""

import pytest
from conftest import ROOT, without_sanitizers

pytestmark = without_sanitizers

RANKS = {"agreeing.c": 3, "communicators.c": 5, "send_modes.c": 2, "windows.c": 3, "threads.c": 3}
VALGRIND = ["valgrind", "--quiet", "--leak-check=full", "--error-exitcode=9"]


@pytest.mark.parametrize("name", sorted(RANKS.keys() - {"threads.c"}))
def test_valgrind(workspace, name):
    workspace.run("-n", RANKS[name], *VALGRIND, workspace.link(ROOT / "tests/programs" / name)).assert_clean()


def test_valgrind_is_silent_about_findings_too(workspace):
    result = workspace.run("-n", 2, *VALGRIND, workspace.build_body("""
        MPI_Allreduce(MPI_IN_PLACE, &(int){0}, 1, rank ? MPI_INT : MPI_UNSIGNED, MPI_SUM, MPI_COMM_WORLD);
        MPI_Sendrecv(&rank, 1, MPI_INT, 1 - rank, 0, &argc, 1, MPI_FLOAT, 1 - rank, 0, MPI_COMM_WORLD, 0);
        MPI_Bcast(NULL, 1, MPI_INT, 0, MPI_COMM_WORLD);"""))
    assert result.ids == ["buffer.null", "type.mismatch", "type.mismatch", "variable.type"]
    assert "==" not in result.stderr
    assert {finding["locations"][0]["stack"][0]["line"] for finding in result.findings} == {11, 12, 13}


def test_valgrind_is_silent_about_absolute_addresses(workspace):
    workspace.run(*VALGRIND, workspace.build_body("""
        MPI_Aint address;
        MPI_Datatype absolute;
        MPI_Get_address(&rank, &address);
        MPI_Type_create_hindexed_block(1, 1, &address, MPI_INT, &absolute);
        MPI_Type_commit(&absolute);
        MPI_Bcast(MPI_BOTTOM, 1, absolute, 0, MPI_COMM_WORLD);
        MPI_Type_free(&absolute);""")).assert_clean()


def test_thread_sanitizer_is_silent_about_what_our_thread_receives_while_the_program_computes(workspace):
    workspace.run("-n", 2, workspace.build_body("""
        enum { kCount = 1 << 16 };
        int *halo = calloc(kCount, sizeof *halo), *edge = calloc(kCount, sizeof *edge);
        for (int step = 0; step < 6; step++) {
          MPI_Request requests[2];
          for (int index = 0; index < kCount; index++) edge[index] = halo[index] + 1;
          MPI_Irecv(halo, kCount, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
          MPI_Isend(edge, kCount, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
          if (step % 2 == rank) usleep(50000);
          MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        }
        free(halo);
        free(edge);""", "-fsanitize=thread")).assert_clean()


@pytest.mark.parametrize("sanitizer", ["address", "leak"])
@pytest.mark.parametrize("name", RANKS)
def test_sanitizers(workspace, name, sanitizer):
    program = workspace.compile(ROOT / "tests/programs" / name, f"-fsanitize={sanitizer}")
    workspace.run("-n", RANKS[name], program).assert_clean()


def test_what_libfabric_leaks_is_not_the_programs(cluster):
    cluster.run("-n", 2, cluster.compile(ROOT / "tests/programs/send_modes.c", "-fsanitize=address")).assert_clean()


def test_the_sanitizer_keeps_its_signals(workspace):
    result = workspace.run(workspace.build_body("*(volatile int *)64 = 0;", "-fsanitize=address"))
    assert result.status != 0 and "AddressSanitizer: SEGV" in result.stderr
