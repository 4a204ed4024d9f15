"""Python's arrays as buffers, and Python's lines outside MPI."""

import sys
from pathlib import Path

import pytest
from conftest import MpichWorkspace, without_sanitizers

pytestmark = without_sanitizers

# The part of mpi4py's extension that gets an array's address.
EXTENSION = """#include <mpi.h>
int PyObject_GetBuffer(void *, void *, int);
void PyBuffer_Release(void *);
void broadcast(void *array, int count, MPI_Datatype type) {
  void *view[10];
  PyObject_GetBuffer(array, view, 0);
  MPI_Bcast(view[0], count, type, 0, MPI_COMM_WORLD);
  PyBuffer_Release(view);
}
"""


@pytest.fixture(autouse=True)
def with_stand_in(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))


def run(workspace, text, *options):
    return workspace.run(*options, sys.executable, workspace.write("script.py", text).name)


def run_with_extension(workspace, statement):
    (workspace.folder / "mpi4py").mkdir(exist_ok=True)
    MpichWorkspace(workspace.folder / "mpi4py").build(EXTENSION, "-shared", "-fPIC", name="MPI.stand-in.so")
    return run(workspace, f"""import array, ctypes, numpy
extension = ctypes.PyDLL("./mpi4py/MPI.stand-in.so")
import mpi4py
INT, FLOAT, DOUBLE = 0x4c000405, 0x4c00040a, 0x4c00080b
def share(values, count, datatype): extension.broadcast(ctypes.py_object(values), count, datatype)
{statement}
""")


@pytest.mark.parametrize("wrong, finding, fixed", [
    ("share(numpy.ones(8), 8, FLOAT)", "variable.type", "share(numpy.ones(8).view('f'), 16, FLOAT)"),
    ("share(array.array('f', [1]), 1, INT)", "variable.type", "share(numpy.ones(4, 'B'), 1, INT)"),
    ("share(numpy.ones(8)[4:], 5, DOUBLE)", "buffer.overrun", "share(numpy.ones(8)[:4], 5, DOUBLE)"),
    ("share(bytearray(8), 2, DOUBLE)", "buffer.overrun", "share(bytearray(8), 1, DOUBLE)"),
])
def test_an_array_against_its_call(workspace, wrong, finding, fixed):
    result = run_with_extension(workspace, wrong)
    assert result.ids == [finding] and "script.py:6" in result.stderr, result.stderr
    run_with_extension(workspace, fixed).assert_clean()


def test_another_array_at_the_address_of_a_repeated_call(workspace):
    rounds = "values = numpy.ones(8)\nfor each in [values] * 9 + [{}]: share(each, 8, DOUBLE)"
    result = run_with_extension(workspace, rounds.format("values.view('l')"))
    assert result.ids == ["variable.type"] and "script.py:7" in result.stderr, result.stderr
    run_with_extension(workspace, rounds.format("values.view('B')")).assert_clean()


@pytest.mark.parametrize("order, ids", [("del values; wait()", ["buffer.freed-early"]), ("wait(); del values", [])])
def test_an_array_that_is_freed_while_pending(workspace, order, ids):
    result = run(workspace, f"""import ctypes, numpy
values = numpy.ones(1000)
from mpi4py import WORLD, library
request = ctypes.c_int()
def wait(): library.MPI_Wait(ctypes.byref(request), ctypes.c_void_p(1))
library.MPI_Ibcast(ctypes.c_void_p(values.ctypes.data), 1000, 0x4c00080b, 0, WORLD, ctypes.byref(request))
{order}
""")
    assert result.ids == ids, result.stderr


def test_a_crash_shows_its_line(workspace):
    result = run(workspace, "import ctypes, mpi4py\ndef read():\n    ctypes.string_at(16)\nread()\n")
    assert result.ids == ["exit.signal"] and "script.py:3" in result.stderr, result.stderr


def test_a_timeout_shows_where_a_rank_computes(workspace):
    result = run(workspace, "import mpi4py\ndef spin():\n    while True: pass\nspin()\n", "--timeout", 5)
    assert result.ids == ["hang.timeout"] and "script.py:3" in result.stderr, result.stderr


@pytest.mark.parametrize("mistake, ids", [("library.MPI_Comm_size(WORLD, None)", []), ("", ["expectation.unmet"])])
def test_an_expected_finding(workspace, mistake, ids):
    result = run(workspace, f"""import sys
from mpi4py import WORLD, library
library.MPI_Comm_set_errhandler(WORLD, 0x54000001)
sys.audit("strictmpi.expect", "argument.null")
{mistake}
""")
    assert [finding["id"] for finding in result.findings if not finding.get("suppression")] == ids, result.stderr
