"""Findings show Python's frames. Like mpi4py, ctypes calls MPI without the interpreter's lock."""

import sys

import pytest
from conftest import without_sanitizers

pytestmark = without_sanitizers

START = """import ctypes, threading
mpi = ctypes.{loader}("libmpi.so.12")
WORLD, INT, FLOAT, IGNORE, MULTIPLE = 0x44000000, 0x4C000405, 0x4C00040A, ctypes.c_void_p(1), 3
number, rank = ctypes.c_int(), ctypes.c_int()
mpi.MPI_Init_thread(None, None, MULTIPLE, ctypes.byref(number))
mpi.MPI_Comm_rank(WORLD, ctypes.byref(rank))
"""


def run(workspace, body, *flags, loader="CDLL"):
    script = workspace.write("script.py", START.format(loader=loader) + body + "mpi.MPI_Finalize()\n")
    return workspace.run("-n", 2, *flags, sys.executable, script.name)


def python_frames(workspace, location):
    script = str(workspace.folder / "script.py")
    return [(frame["function"], frame["line"]) for frame in location["stack"] if frame["file"] == script]


@pytest.mark.parametrize("loader", ["CDLL", "PyDLL"])
def test_both_ranks_show_their_lines_above_the_native_frames(workspace, loader):
    body = """def exchange():
    if rank.value == 0:
        mpi.MPI_Send(ctypes.byref(number), 1, INT, 1, 0, WORLD)
    else:
        mpi.MPI_Recv(ctypes.byref(number), 1, {}, 0, 0, WORLD, IGNORE)
exchange()
"""
    run(workspace, body.format("INT"), loader=loader).assert_clean()
    result = run(workspace, body.format("FLOAT"), loader=loader)
    assert result.ids == ["type.mismatch"]
    received, sent = result.findings[0]["locations"]
    assert python_frames(workspace, received) == [("exchange", 11), ("<module>", 12)]
    assert python_frames(workspace, sent) == [("exchange", 9), ("<module>", 12)]
    assert received["stack"][0]["line"] == 11 and "libffi" in received["stack"][2]["module"]
    assert "at exchange  script.py:11\n       11 |         mpi.MPI_Recv(" in result.stderr


@pytest.mark.parametrize("loader", ["CDLL", "PyDLL"])
def test_a_repeated_call_from_another_line_shows_that_line(workspace, loader):
    body = """cell = (ctypes.c_int * 256)()
def send():
    mpi.MPI_Send(cell, 1, INT, 1, 0, WORLD)
def send_last():
    mpi.MPI_Send(cell, 1, INT, 1, 0, WORLD)
for step, datatype in [(send, INT)] * 9 + [(send_last, {})]:
    step() if rank.value == 0 else mpi.MPI_Recv(cell, 1, datatype, 0, 0, WORLD, IGNORE)
"""
    run(workspace, body.format("INT"), loader=loader).assert_clean()
    result = run(workspace, body.format("FLOAT"), loader=loader)
    assert result.ids == ["type.mismatch"]
    _, sent = result.findings[0]["locations"]
    assert python_frames(workspace, sent) == [("send_last", 11), ("<module>", 13)]


def test_leaks_are_told_apart_by_their_python_lines_in_any_thread(workspace):
    result = run(workspace, """def leak():
    for _ in range(200):
        mpi.MPI_Info_create(ctypes.byref(ctypes.c_int()))
threads = [threading.Thread(target=leak) for _ in range(3)]
for thread in threads: thread.start()
mpi.MPI_Info_create(ctypes.byref(number))
for thread in threads: thread.join()
""")
    found = {(python_frames(workspace, each["locations"][0])[0], each["count"]) for each in result.findings}
    assert found == {(("leak", 9), 1200), (("<module>", 12), 2)}


def test_a_baseline_tells_lines_apart_and_survives_a_comment(workspace):
    line = "mpi.MPI_Info_create([ctypes.byref(number)][0 // 2])"
    assert run(workspace, line + "\n").ids == ["leak.info"]
    assert workspace.strictmpi("baseline", "report.json", "--output", "baseline.toml").returncode == 0
    commented = run(workspace, f"\n{line}  # Known.\n", "--suppress", "baseline.toml")
    assert (commented.ids, len(commented.report["suppressed"])) == ([], 1)
    assert run(workspace, line.replace("2", "3") + "\n", "--suppress", "baseline.toml").ids == ["leak.info"]
