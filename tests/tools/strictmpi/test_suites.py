"""The reports of a whole test suite: labels, jobs that the runner kills, and folders with merged reports."""

import json
import os
import signal
import subprocess

from conftest import BIN, execute, read_report
from lab import wait_until

LEAK = "MPI_Comm comm; MPI_Comm_dup(MPI_COMM_WORLD, &comm);"


def labels_in(folder):
    return sorted(read_report(path)["run"]["label"] for path in folder.glob("*.json"))


def test_a_merged_finding_lists_its_tests_in_every_format(workspace):
    program = workspace.build_body(LEAK)
    for label in ("first <case>", "second"):
        workspace.run("--report-dir", "reports", "--label", label, program)
    merged = workspace.strictmpi("report", "reports", "-o", "a.html", "-o", "a.xml", "-o", "a.sarif")
    assert "in first <case>, second\n" in merged.stdout
    assert "in first <case>, second" in (workspace.folder / "a.sarif").read_text()
    for name in ("a.html", "a.xml"):
        assert "in first &lt;case&gt;, second" in (workspace.folder / name).read_text()


def test_pytest_names_the_job(workspace, request):
    assert workspace.run(workspace.build_body("")).report["run"]["label"] == request.node.nodeid


def test_ctest_names_jobs_that_differ_only_in_their_environment(workspace):
    program = workspace.build_body("")
    workspace.write("CMakeLists.txt", f"""cmake_minimum_required(VERSION 3.20)
        project(suite NONE)
        enable_testing()
        foreach(name plain one two)
          add_test(NAME ${{name}} COMMAND {BIN}/mpiexec {program})
        endforeach()
        set_tests_properties(one PROPERTIES ENVIRONMENT CASE=1)
        set_tests_properties(two PROPERTIES ENVIRONMENT "CASE=2;MORE=yes")
        add_test(NAME alone COMMAND {program})""")
    assert execute("cmake", "-B", "build", cwd=workspace.folder).returncode == 0
    reports = workspace.folder / "reports"
    ran = execute("ctest", "--test-dir", "build", "-j2", cwd=workspace.folder,
                  env=os.environ | {"STRICTMPI_REPORT_DIR": str(reports)})
    assert (ran.returncode, labels_in(reports)) == (0, ["alone", "one", "plain", "two"]), ran.stdout


def test_meson_names_the_job(workspace):
    program = workspace.build_body("")
    workspace.write("meson.build", f"""project('suite')
        foreach name : ['one', 'two']
          test(name, find_program('{BIN}/mpiexec'), args: ['{program}'], env: ['CASE=' + name])
        endforeach""")
    assert execute("meson", "setup", "build", cwd=workspace.folder).returncode == 0
    reports = workspace.folder / "reports"
    ran = execute("meson", "test", "-C", "build", cwd=workspace.folder,
                  env=os.environ | {"STRICTMPI_REPORT_DIR": str(reports)})
    assert (ran.returncode, labels_in(reports)) == (0, ["one", "two"]), ran.stdout


def test_a_hung_job_that_is_killed_leaves_its_positions_and_can_be_left_out(workspace, speed_up_clock):
    workspace.run("--report-dir", "reports", workspace.build_body(LEAK))
    speed_up_clock(5)
    program = workspace.build_body("if (rank == 1) for (;;) pause();\nMPI_Barrier(MPI_COMM_WORLD);")
    report = workspace.folder / "reports/hung.json"

    def calls():
        positions = json.loads(report.read_text())["run"].get("positions", []) if report.exists() else []
        return [position["call"].partition("(")[0] for position in positions]

    with subprocess.Popen([BIN / "mpiexec", "-n", "2", "--report", report, program]) as job:
        try:
            wait_until(lambda: "MPI_Barrier" in calls())
        finally:
            job.send_signal(signal.SIGKILL)
    assert not read_report(report)["run"]["finished"]
    assert "waiting for rank 1 to make the same call" in workspace.strictmpi("report", "reports").stdout

    refused = workspace.strictmpi("baseline", "reports")
    assert (refused.returncode, refused.stdout) == (2, "") and "reports/hung.json is incomplete" in refused.stderr
    skipped = workspace.strictmpi("baseline", "reports", "--skip-incomplete")
    assert skipped.returncode == 0 and "leak.comm" in skipped.stdout and "hung.json is left out" in skipped.stderr


def test_a_merged_report_in_the_folder_is_not_counted_again(workspace):
    program = workspace.build_body(LEAK)
    for _ in range(2):
        workspace.run("--report-dir", "reports", program)
    workspace.strictmpi("report", "reports", "-o", "reports/all.json")
    workspace.run("--report-dir", "reports", program)
    assert "(seen 3 times in 3 jobs," in workspace.strictmpi("report", "reports").stdout
    assert "(seen 2 times in 2 jobs," in workspace.strictmpi("report", "reports/all.json").stdout


def test_help_fits_the_language_of_the_caller(workspace):
    fortran = workspace.run(workspace.build("""use mpi_f08
        double precision :: value = 0
        call MPI_Init()
        call MPI_Bcast(value, 1, MPI_INTEGER8, 0, MPI_COMM_WORLD)
        call MPI_Finalize()
        end""", suffix=".f90"))
    assert "MPI_REAL" in fortran.findings[0]["help"] and "offsetof" not in fortran.stderr
