import re
import signal
import subprocess

import pytest
from conftest import BIN, TIMEOUT, execute, without_sanitizers

# LeakSanitizer does not work in a process that is traced.
pytestmark = without_sanitizers

IN_MAIN = r" main \([^)]*\)\s+at \S*program.c:10"
FATAL = "if (rank == 1) MPI_Barrier(MPI_COMM_NULL); MPI_Barrier(MPI_COMM_WORLD);"
DEADLOCK = "MPI_Recv(NULL, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);"


@pytest.fixture
def held_job(workspace):
    jobs = []

    def start(body):
        jobs.append(subprocess.Popen([BIN / "mpiexec", "-n", "2", "--debug-on-error", workspace.build_body(body)],
                                     stderr=subprocess.PIPE, stdin=subprocess.DEVNULL, text=True,
                                     preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)))
        shown = ""
        for line in jobs[-1].stderr:
            shown += line
            if command := re.search(r"gdb -p \d+$", line):
                return jobs[-1], shown, command[0].split()
        pytest.fail(shown)

    yield start
    for job in jobs:
        job.kill()
        job.wait(TIMEOUT)


@pytest.mark.parametrize("body, finding, status", [
    (FATAL, "handle.null", 66),
    ("MPI_Barrier(MPI_COMM_NULL);", "handle.null", 66),
    ("if (rank == 1) abort();", "exit.signal", 134),
    ("if (rank == 1) MPI_Abort(MPI_COMM_WORLD, 5);", "exit.abort", 5),
])
def test_the_job_is_held_until_gdb_has_been_there(held_job, body, finding, status):
    job, shown, gdb = held_job(body)
    assert f"error[{finding}]" in shown
    assert re.search(IN_MAIN, execute(*gdb, "-nx", "-batch", "-ex", "backtrace").stdout)
    assert job.wait(TIMEOUT) == status


def test_a_deadlock_is_held_until_ctrl_c(held_job):
    job, shown, gdb = held_job(DEADLOCK)
    assert "error[deadlock.cycle]" in shown and "rank 0 is held" in shown
    assert re.search(IN_MAIN, execute(*gdb, "-nx", "-batch", "-ex", "backtrace").stdout)
    assert job.poll() is None
    job.send_signal(signal.SIGINT)
    assert job.wait(TIMEOUT) == 128 + signal.SIGINT


def test_a_warning_is_not_held(workspace):
    assert workspace.run("--debug-on-error", workspace.build_body("MPI_Free_mem(NULL);")).status == 0


def test_one_rank_under_gdb_stops_at_the_finding(workspace):
    result = workspace.run("-n", 2, "--gdb", 1, workspace.build_body(FATAL), input="run\nbacktrace\ncontinue\nquit\n")
    assert re.search(r"(?s)#0 .*strictmpi_on_finding.*" + IN_MAIN, result.stdout), result.stdout
    assert (result.status, result.ids) == (66, ["handle.null"])


def test_a_correct_job_under_gdb(workspace):
    result = workspace.run("-n", 2, "--gdb", 0, workspace.build_body("MPI_Barrier(MPI_COMM_WORLD);"), input="run\n")
    assert (result.status, result.ids) == (0, []) and "exited normally" in result.stdout
