"""An uncaught exception is the finding, and what the other ranks then wait for is none."""

import sys
from pathlib import Path

import pytest
from conftest import without_sanitizers
from errmsgs.examples import PYTHON_ENTRIES, lines_marked

pytestmark = without_sanitizers

START = "import ctypes, sys, threading\nfrom mpi4py import MPI\ncomm = MPI.COMM_WORLD\n"


@pytest.fixture(autouse=True)
def with_stand_in(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))


def run(workspace, text, *flags, ranks=2):
    return workspace.run("-n", ranks, sys.executable, *flags, workspace.write("script.py", text).name)


def lines_of(finding):
    return [frame["line"] for frame in finding["locations"][0]["stack"]]


@pytest.mark.parametrize("entry", PYTHON_ENTRIES.values(), ids=PYTHON_ENTRIES)
def test_the_catalogue(workspace, entry):
    wrong = entry.program(fixed=False)
    result = run(workspace, wrong, ranks=entry.ranks)
    assert (result.status, result.ids) == (entry.status, [entry.id]), result.stderr
    assert lines_of(result.findings[0])[:1] == lines_marked(wrong, "here")
    run(workspace, entry.program(fixed=True), ranks=entry.ranks).assert_clean()


def test_ranks_that_raise_at_one_line_share_a_finding_with_its_callers(workspace):
    result = run(workspace, START + 'def fail():\n    raise KeyError("mass")\nfail()\n')
    [finding] = result.findings
    assert (finding["ranks"], lines_of(finding)) == ([0, 1], [5, 6]) and "KeyError: 'mass'" in finding["message"]
    assert result.stderr.count("Traceback") == 2


def test_a_hook_that_aborts_keeps_its_status(workspace):
    result = run(workspace, START + "sys.excepthook = lambda *_: comm.Abort(7)\n1 / comm.rank\ncomm.Barrier()\n")
    assert (result.status, result.ids, lines_of(result.findings[0])) == (7, ["exit.exception"], [5]), result.stderr


@pytest.mark.parametrize("body, flags", [
    ("threading.Thread(target=lambda: 1 / 0).start()", []),
    ("ctypes.pythonapi.PyRun_SimpleString(b'1 / 0')", []),
    ("1 / 0", ["-i"]),
], ids=["in a thread", "printed by C", "in an interactive session"])
def test_an_exception_that_the_program_outlives_is_no_finding(workspace, body, flags):
    result = run(workspace, START + body, *flags)
    assert (result.status, result.ids) == (0, []) and "ZeroDivisionError" in result.stderr, result.stderr
