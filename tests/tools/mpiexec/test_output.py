"""What happens to mpiexec's output never changes the verdict."""

import json
import os
import subprocess

import pytest
from conftest import BIN, TIMEOUT, execute, read_report
from lab import wait_until

LINES = 40000
FLOOD = f'for (int line = 0; line < {LINES}; line++) printf("%d %d\\n", rank, line);'


def start_unread(workspace, *arguments):
    """Returns the job, and the pipe that it writes to."""
    reader, writer = os.pipe()
    job = subprocess.Popen([BIN / "mpiexec", "--report", "report.json", *map(str, arguments)], cwd=workspace.folder,
                           stdin=subprocess.DEVNULL, stdout=writer, stderr=writer)
    os.close(writer)
    return job, open(reader)


def has_finished(report):
    return report.exists() and json.loads(report.read_text())["run"]["finished"]


def test_the_job_is_judged_while_nobody_reads(workspace):
    program = workspace.build_body(FLOOD + "MPI_Ssend(NULL, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);")
    job, output = start_unread(workspace, "-n", 2, program)
    wait_until(lambda: has_finished(workspace.folder / "report.json"))
    with output:
        lines = output.read().splitlines()
    assert job.wait(TIMEOUT) == 66
    assert [line for line in lines if line.startswith("1 ")] == [f"1 {number}" for number in range(LINES)]
    assert lines[2 * LINES].startswith("error[deadlock.cycle]")


def test_the_timeout_ends_mpiexec_while_nobody_reads_and_nothing_is_lost(workspace):
    job, output = start_unread(workspace, "--timeout", "0.5", workspace.build_body(FLOOD + "for (;;) pause();"))
    assert job.wait(TIMEOUT) == 66
    with output:
        text = output.read()
    assert f"0 {LINES - 1}\n" in text and "error[hang.timeout]" in text
    assert read_report(workspace.folder / "report.json")["findings"][0]["id"] == "hang.timeout"


@pytest.mark.parametrize("redirection, reason", [
    (">/dev/full", "No space left on device"),
    (">output.txt", "File too large"),
])
def test_output_that_cannot_be_stored_is_not_blamed_on_the_program(workspace, redirection, reason):
    program = workspace.build_body(f"for (int round = 0; round < 30; round++) {FLOOD}")
    ran = execute("bash", "-c", f"ulimit -f 4000; exec {BIN}/mpiexec {program} {redirection}", cwd=workspace.folder)
    assert (ran.returncode, ran.stderr) == (2, f"mpiexec: cannot write to standard output: {reason}\n")


def test_a_rank_learns_that_the_reader_has_gone(workspace):
    ran = execute("bash", "-c", f"{BIN}/mpiexec yes | head -1; echo ${{PIPESTATUS[0]}}")
    assert ran.stdout == "y\n141\n"
