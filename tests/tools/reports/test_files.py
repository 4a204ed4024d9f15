"""Reports are whole however the job ends, and their size is bounded."""

import resource
import subprocess
import time

from conftest import BIN, TIMEOUT, execute, read_report, without_sanitizers

WARNING = "MPI_Free_mem(NULL);"


def test_a_killed_mpiexec_leaves_what_it_had_found_and_no_old_report(workspace):
    report = workspace.write("reports/job.json", "the report of an earlier run")
    program = workspace.build_body(WARNING + 'puts("running"); for (;;) pause();')
    job = subprocess.Popen([BIN / "mpiexec", "--report", report, program], stdout=subprocess.PIPE)
    try:
        job.stdout.readline()
        deadline = time.monotonic() + TIMEOUT
        while not read_report(report)["findings"] and time.monotonic() < deadline:
            time.sleep(0.02)
    finally:
        job.kill()
        job.wait(TIMEOUT)
    assert (len(read_report(report)["findings"]), read_report(report)["run"]["finished"]) == (1, False)
    merged = workspace.strictmpi("report", "reports")
    assert merged.returncode == 66 and "was killed" in merged.stdout


def test_a_path_that_cannot_be_written_is_refused_before_the_job_starts(workspace):
    (workspace.folder / "folder.html").mkdir()
    for path in ("folder.html", "absent/report.sarif"):
        ran = execute(BIN / "mpiexec", "--report", path, "echo", "started", cwd=workspace.folder)
        assert (ran.returncode, ran.stdout) == (2, "") and f"cannot write the report {path}" in ran.stderr


def test_a_disk_that_is_full_at_the_end_fails_the_job(workspace):
    (workspace.folder / "full.json").symlink_to("/dev/full")
    ran = execute(BIN / "mpiexec", "--report", "full.json", "echo", "started", cwd=workspace.folder)
    assert (ran.returncode, ran.stdout) == (2, "started\n") and "No space left on device" in ran.stderr


def test_a_report_that_no_longer_fits_leaves_the_last_whole_one(workspace):
    program = workspace.build_body(WARNING + 'puts("running"); getchar();')
    report = workspace.folder / "reports/job.json"
    report.parent.mkdir()
    job = subprocess.Popen([BIN / "mpiexec", "--report", report, program], text=True,
                           stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    job.stdout.readline()
    resource.prlimit(job.pid, resource.RLIMIT_FSIZE, (100, 100))
    errors = job.communicate("\n", TIMEOUT)[1]
    assert job.returncode == 2 and "File too large" in errors
    assert not read_report(report)["run"]["finished"] and list(report.parent.iterdir()) == [report]


def test_a_link_stays_a_link(workspace):
    target = workspace.write("elsewhere/target.json", "")
    (workspace.folder / "report.json").symlink_to(target)
    workspace.run("true").assert_unchecked()
    assert (workspace.folder / "report.json").is_symlink() and read_report(target)


def test_findings_beyond_the_cap_are_counted_and_warnings_do_not_crowd_out_errors(workspace):
    program = workspace.build_body(f"for (int step = 0; step < 3; step++) {{\n{(WARNING + chr(10)) * 5}}}"
                                   "MPI_Barrier(MPI_COMM_NULL);")
    result = workspace.run("-n", 2, "--max-findings", 2, program)
    assert result.ids == ["handle.null", "memory.free-null", "memory.free-null"]
    assert result.report["dropped"] == {"errors": 0, "warnings": 3, "suppressed": 0}
    assert "findings were dropped, 3 in all" in result.stderr and "1 error, 5 warnings" in result.stderr


@without_sanitizers
def test_ten_million_repeats_take_no_more_memory_than_a_few(workspace):
    program = workspace.build_body(f"""
        char show_peaks[99];
        sprintf(show_peaks, "grep -h VmHWM /proc/%d/status /proc/%d/status", getpid(), getppid());
        for (long step = 0; step < 10000000; step++) {{
          {WARNING}
          if (step == 1000000 || step == 9999999) system(show_peaks);
        }}""")
    result = workspace.run(program)
    assert result.findings[0]["count"] == 10_000_000
    rank_early, monitor_early, rank_late, monitor_late = (int(line.split()[1]) for line in result.stdout.splitlines())
    assert max(rank_late - rank_early, monitor_late - monitor_early) < 2048
