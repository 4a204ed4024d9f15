import json
import os
import subprocess
from pathlib import Path

import pytest
from conftest import BIN, TIMEOUT, read_report
from errmsgs.examples import CATALOGUE, ENTRIES

RELEASED = Path(__file__).with_name("released")

BODY = """MPI_Free_mem(NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    if (argc > 1) MPI_Bcast(NULL, 0, MPI_INT, 99, MPI_COMM_WORLD);"""


@pytest.fixture
def jobs(workspace):
    """Six at once, one of which has an error and one of which has no mpiexec."""
    program = workspace.build_body(BODY)
    commands = [[BIN / "mpiexec", "-n", "2", program]] * 4 + [[BIN / "mpiexec", program, "fail"], [program]]
    environment = os.environ | {"STRICTMPI_REPORT_DIR": str(workspace.folder / "new/reports")}
    running = [subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) for command in commands]
    assert [job.wait(TIMEOUT) for job in running] == [0, 0, 0, 0, 66, 0]
    return workspace.folder / "new/reports"


def test_reports_are_merged_with_their_repeats_folded(workspace, jobs):
    assert len(list(jobs.iterdir())) == 6
    for _ in range(2):
        ran = workspace.strictmpi("report", jobs, next(jobs.glob("program-*")), "-o", jobs / "all.json", "-o", "a.xml")
        assert ran.returncode == 66 and ran.stdout.endswith("strictmpi: 1 error, 1 warning, in 6 jobs\n")
    merged = read_report(jobs / "all.json")
    assert {finding["id"]: (finding["count"], len(finding["runs"])) for finding in merged["findings"]} == {
        "memory.free-null": (10, 6), "rank.out-of-range": (1, 1),
    }
    assert merged["run"]["command"][-1] == "fail" and (workspace.folder / "a.xml").exists()

    workspace.strictmpi("report", jobs / "all.json", "--output", "again.json")
    assert read_report(workspace.folder / "again.json") == merged


def test_the_status_goes_by_fail_on_and_by_rules(workspace, jobs):
    rules = [f'[[suppress]]\nid = "{family}.*"\nreason = "known"\n' for family in ("rank", "op")]
    workspace.write("rules.toml", "".join(rules))
    assert workspace.strictmpi("report", jobs, "--fail-on", "never").returncode == 0
    assert workspace.strictmpi("report", "--suppress", "rules.toml", "--fail-on", "warning", jobs).returncode == 66
    ran = workspace.strictmpi("report", "--suppress", "rules.toml", jobs, "--list-unused")
    assert ran.returncode == 0 and "rules.toml:4 has matched nothing" in ran.stdout and "1 suppressed" in ran.stdout


def damaged(**changes):
    report = json.loads((RELEASED / "least-1.json").read_text())
    report["findings"][0] |= changes
    return json.dumps(report)


@pytest.mark.parametrize("text, complaint", [
    ((RELEASED / "whole-1.json").read_text()[:300], "is cut off"),
    ("", "is cut off"),
    ("<html>", "is not JSON"),
    ('{"name": "package"}', "is no StrictMPI report"),
    ("[1]", "is no StrictMPI report"),
    ("[" * 100000, "is no StrictMPI report"),
    ('{"format": "strictmpi-report", "version": 2}', "needs a later StrictMPI"),
    (damaged(ranks=[2**40]), "a rank is out of range"),
    (damaged(runs=[7]), "names a run that is not listed"),
    (damaged(severity="fatal"), "neither error nor warning"),
], ids=lambda value: value[:24])
def test_a_file_that_is_no_report_is_named(workspace, text, complaint):
    workspace.write("reports/good.json", (RELEASED / "least-1.json").read_text())
    workspace.write("reports/bad.json", text)
    ran = workspace.strictmpi("report", "reports", "--fail-on", "never", "-o", "all.html")
    assert ran.returncode == 2 and "strictmpi: reports/bad.json " in ran.stderr and complaint in ran.stderr
    assert not (workspace.folder / "all.html").exists()


def test_a_job_that_failed_with_no_finding_is_mentioned(workspace):
    workspace.run("--label", "a", "false")
    assert "the job a (false) has failed, with status 1" in workspace.strictmpi("report", "report.json").stdout


def test_an_empty_folder_is_no_clean_run(workspace):
    ran = workspace.strictmpi("report", ".")
    assert ran.returncode == 2 and "holds no reports" in ran.stderr


def test_what_a_release_wrote_opens_whole(workspace):
    workspace.strictmpi("report", RELEASED / "whole-1.json", "-o", "again.json")
    again = read_report(workspace.folder / "again.json")
    released = json.loads((RELEASED / "whole-1.json").read_text())
    assert {key: again[key] for key in released} == released

    for name in ("least-1.json", "whole-1.json"):
        ran = workspace.strictmpi("report", RELEASED / name, "-o", "all.html", "-o", "all.sarif", "-o", "all.xml")
        assert ran.returncode == 66, ran.stderr
    ran = workspace.strictmpi("report", RELEASED / "whole-1.json", "--suppress", RELEASED / "baseline-1.toml")
    assert ran.returncode == 0, ran.stdout


def test_explain_and_checks(workspace):
    listed = [line.split()[:2] for line in workspace.strictmpi("checks").stdout.splitlines()]
    assert listed == [[entry.id, entry.severity] for entry in CATALOGUE]

    entry = ENTRIES["type.mismatch"]
    explanation = workspace.strictmpi("explain", "Type.Mismatch").stdout
    program_lines = (entry.program(fixed=False) + entry.program(fixed=True)).splitlines()
    assert all(text in explanation for text in (entry.fix, entry.section, *program_lines))


@pytest.mark.parametrize("arguments, complaint", [
    (["explain", "type.mismach"], "did you mean 'type.mismatch'?"),
    (["reprot"], "did you mean 'report'?"),
    (["report", "x", "--outptu", "y.json"], "did you mean '--output'?"),
    (["report", "x", "-o", "y.txt"], "has no known format"),
    (["report", "absent.json"], "cannot read the report absent.json"),
    ([], "a command is needed"),
])
def test_a_wrong_command_line(workspace, arguments, complaint):
    ran = workspace.strictmpi(*arguments)
    assert ran.returncode == 2 and complaint in ran.stderr
