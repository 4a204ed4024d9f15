"""A job's findings are kept whatever its programs do with descriptors that they did not open."""

import pytest
from conftest import BIN, without_sanitizers

MISMATCH = """
float received;
MPI_Sendrecv(&rank, 1, MPI_INT, 0, 0, &received, 1, MPI_FLOAT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
"""
# The program's own files then have the numbers of ours.
CLOSE_AND_REUSE = """
closefrom(3);
for (int count = 0; count < 40; count++) fopen("own.txt", "a");
"""
SHARED_WINDOW = """
int *cell;
MPI_Win win;
MPI_Win_allocate_shared(sizeof *cell, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &cell, &win);
*cell = rank;
MPI_Win_free(&win);
"""


@pytest.fixture(params=["mpiexec", "alone"])
def run(request, workspace):
    return workspace.run_alone if request.param == "alone" else lambda *words: workspace.run("-n", 2, *words)


def test_a_finding_after_closefrom_is_reported(workspace, run):
    result = run(workspace.build_body(CLOSE_AND_REUSE + MISMATCH + CLOSE_AND_REUSE))
    assert (result.status, result.ids) == (66, ["type.mismatch"]), result.stderr
    assert (workspace.folder / "own.txt").read_text() == ""


def test_a_correct_program_may_call_closefrom(workspace, run):
    run(workspace.build_body(CLOSE_AND_REUSE + SHARED_WINDOW)).assert_clean()
    assert (workspace.folder / "own.txt").read_text() == ""


def test_a_deadlock_after_closefrom_is_found(workspace, run):
    result = run(workspace.build_body(CLOSE_AND_REUSE + "MPI_Ssend(NULL, 0, MPI_INT, rank, 0, MPI_COMM_WORLD);"))
    assert result.status == 66 and result.ids[0].startswith("deadlock."), result.stderr


def test_a_crash_after_closefrom_is_reported(workspace):
    result = workspace.run(workspace.build_body(CLOSE_AND_REUSE + "abort();"))
    assert (result.status, result.ids) == (134, ["exit.signal"]), result.stderr


def test_a_wrapper_may_close_the_descriptors_before_it_starts_the_rank(workspace):
    wrapper = "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))"
    result = workspace.run("-n", 2, "python3", "-c", wrapper, workspace.build_body(SHARED_WINDOW + MISMATCH))
    assert (result.status, result.ids, result.findings[0]["ranks"]) == (66, ["type.mismatch"], [0, 1]), result.stderr


# UBSan needs descriptors of its own.
@without_sanitizers
def test_a_rank_that_cannot_reach_its_monitor_fails_the_job_though_a_script_hides_its_status(workspace):
    no_descriptors = "closefrom(3); setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3});"
    program = workspace.build_body(no_descriptors + "MPI_Barrier(MPI_COMM_NULL);", "-include", "sys/resource.h")
    result = workspace.run("sh", "-c", f"{program}; true")
    assert result.status == 66 and "error[handle.null]" in result.stderr
    assert "rank 0 cannot reach the job's monitor" in result.stderr


def test_under_a_clusters_launcher_a_rank_without_its_monitor_fails_the_job(cluster):
    program = cluster.build_body("closefrom(3);" + MISMATCH)
    result = cluster.launch(*cluster.hydra(1, hosts=1), BIN / "strictmpi", "run", "sh", "-c", f"{program}; true")
    assert result.status == 66 and "rank 0 cannot reach the job's monitor" in result.stderr


@pytest.mark.parametrize("closed", [">&-", "<&- >&-", "<&- >&- 2>&-"])
def test_a_program_that_is_started_alone_with_closed_streams(workspace, closed):
    printing = 'for (int line = 0; line < 9999; line++) puts("to a closed stream"); fflush(stdout);'
    program = workspace.build_body(printing + SHARED_WINDOW + MISMATCH)
    result = workspace.run_alone("sh", "-c", f"exec {program} {closed}")
    assert (result.status, result.ids) == (66, ["type.mismatch"]), result.stderr
