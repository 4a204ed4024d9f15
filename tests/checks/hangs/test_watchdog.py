"""Hangs that cannot be proved."""

import os
import signal
import subprocess

import pytest
from conftest import BIN, TIMEOUT, execute

# Rank 0 is stuck outside MPI, rank 1 polls for a message with the wrong tag, and the others wait for both.
HANG = """
    MPI_Request request;
    int has_come = 0;
    if (rank == 0) MPI_Isend(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    if (rank == 1) MPI_Probe(0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE), MPI_Iprobe(0, 4, MPI_COMM_WORLD, &has_come, 0);
    if (rank == 1) printf("%d\\n", getpid());
    while (rank == 0) pause();
    while (rank == 1 && !has_come) MPI_Iprobe(0, 4, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);"""


class HangingJob:
    def __init__(self, program, *flags):
        self.process = subprocess.Popen([BIN / "mpiexec", *flags, program], text=True, stdin=subprocess.DEVNULL,
                                        stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait(TIMEOUT)

    def next_positions(self):
        return "".join(iter(lambda: self.process.stderr.readline() or "\n", "\n"))

    def ask_until(self, text):
        for _ in range(100):
            self.process.send_signal(signal.SIGUSR1)
            positions = self.next_positions()
            if text in positions:
                return positions
        pytest.fail(positions)


def test_the_watchdog_shows_every_rank_and_lets_the_job_run(workspace):
    with HangingJob(workspace.build_body(HANG), "-n", "4", "--stall", "2") as job:
        positions = job.next_positions()
        assert job.process.poll() is None
    assert positions.startswith("strictmpi: no message has moved for ")
    for text in ("outside MPI: rank 0", "called last by rank 0: MPI_Isend", "polled by rank 1: MPI_Iprobe(",
                 "waiting for tag 4 from rank 0; a message with tag 0 from rank 0 is pending",
                 "called by ranks 2-3: MPI_Barrier(", "waiting for ranks 0-1 to make the same call"):
        assert text in positions


def test_by_default_it_speaks_only_if_every_rank_waits_or_polls(workspace, speed_up_clock):
    speed_up_clock(20)
    polling = workspace.build_body("for (int flag;;) MPI_Iprobe(0, 0, MPI_COMM_WORLD, &flag, 0), usleep(10000);")
    computing = workspace.build("#include <mpi.h>\n#include <unistd.h>\n"
                                "int main(void) { MPI_Init(0, 0); usleep(600000); return MPI_Finalize(); }",
                                name="slow")
    with HangingJob(polling, "-n", "2") as job:
        workspace.run(computing).assert_clean()
        assert "polled by ranks 0-1: MPI_Iprobe(" in job.next_positions()


def test_sigusr1_shows_even_a_stopped_rank_and_ctrl_c_ends_the_job(workspace):
    with HangingJob(workspace.build_body(HANG), "-n", "2") as job:
        poller = int(job.process.stdout.readline())
        job.ask_until("polled by rank 1")
        os.kill(poller, signal.SIGSTOP)
        job.ask_until("not answering, perhaps stopped: rank 1")
        os.kill(poller, signal.SIGCONT)
        job.ask_until("polled by rank 1")

        job.process.send_signal(signal.SIGINT)
        positions = job.next_positions()
        assert positions.startswith("strictmpi: interrupted") and "outside MPI: rank 0" in positions
        assert job.process.wait(TIMEOUT) == 128 + signal.SIGINT


def can_trace_children():
    return execute("sh", "-c", "! grep -qs '[23]' /proc/sys/kernel/yama/ptrace_scope").returncode == 0


@pytest.mark.skipif(not can_trace_children(), reason="the kernel forbids ptrace")
def test_a_rank_outside_mpi_is_shown_with_its_own_stack(workspace):
    with HangingJob(workspace.build_body(HANG), "-n", "2") as job:
        job.process.stdout.readline()
        assert "outside MPI: rank 0\n    at main" in job.ask_until("| " + HANG.splitlines()[6])


@pytest.mark.parametrize("variable", ["MPIEXEC_TIMEOUT", "STRICTMPI_TIMEOUT"])
def test_the_timeout_ends_and_fails_the_job(workspace, variable):
    program = workspace.build_body("for (;;) pause();")
    environment = os.environ | {variable: "0.5"}
    result = workspace.run("-n", 2, "--fail-on", "never", program, env=environment)
    assert (result.status, result.ids, result.findings[0]["ranks"]) == (66, ["hang.timeout"], [0, 1])
    assert "error[hang.timeout]" in execute(program, env=environment).stderr


@pytest.mark.parametrize("value", ["-1", "soon", "nan", "1e30"])
def test_a_time_that_is_none(value):
    ran = execute(BIN / "mpiexec", "--timeout", value, "true")
    assert ran.returncode == 2 and ran.stderr.startswith(f"mpiexec: --timeout: '{value}' is not a number of seconds")
