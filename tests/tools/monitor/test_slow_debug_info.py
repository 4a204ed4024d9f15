"""The monitor judges the job while it is still reading debug information."""

import os
import subprocess
from pathlib import Path

from conftest import BIN, TIMEOUT, execute, read_report
from lab import wait_until


def test_a_deadlocked_job_is_ended_before_its_debug_file_has_been_read(workspace):
    program = workspace.build_body('printf("%d\\n", getpid()); MPI_Ssend(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);')
    debug_file = workspace.write("program.debug", "")
    stripped = execute("objcopy", "--strip-debug", f"--add-gnu-debuglink={debug_file}", program)
    assert stripped.returncode == 0, stripped.stderr
    # Opening a FIFO blocks until the test opens its other end.
    debug_file.unlink()
    os.mkfifo(debug_file)

    report = workspace.folder / "report.json"
    with subprocess.Popen([BIN / "mpiexec", "--report", report, program], stdout=subprocess.PIPE) as job:
        rank = Path(f"/proc/{int(job.stdout.readline())}")
        try:
            wait_until(lambda: not rank.exists())
            assert job.poll() is None
        finally:
            with open(debug_file, "w"):
                debug_file.unlink()
        assert job.wait(TIMEOUT) == 66
    assert [finding["id"] for finding in read_report(report)["findings"]] == ["deadlock.cycle"]
