"""Runs the programs of this folder. Each checks its own results, and starts with lines that say how to run it:

  // run: FLAGS      once for each such line; `alone` is without mpiexec
  // findings: IDS   exactly these, if it makes mistakes on purpose
  // one host: WHY   it is not also run with a host for each rank
"""

import re
import subprocess
from functools import cache
from pathlib import Path

import pytest
from conftest import BUILD, HAS_SANITIZERS, Workspace

SOURCES = sorted(path for path in Path(__file__).parent.iterdir() if path.suffix in (".c", ".cpp"))
IN_THE_STANDARD = 664
REMOVED_FROM_IT = 10
FOR_FORTRAN = 28


class GeneratedMpichWorkspace(Workspace):
    """Debian's MPICH lacks the newest functions, so this builds with our own header for its ABI."""

    def compiler_for(self, source):
        return [
            "c++" if source.suffix == ".cpp" else "cc", "-g", f"-I{BUILD}/generated/mpich",
            f"-I{BUILD}/include", f"-Wl,-rpath,{BUILD}/lib", "-Wl,--no-as-needed", BUILD / "lib/libstrictmpi_mpich.so",
        ]


ABIS = {"standard": Workspace} if HAS_SANITIZERS else {"standard": Workspace, "mpich": GeneratedMpichWorkspace}


def directions(source, key):
    return re.findall(rf"^// {key}: (.*)$", source.read_text(), re.MULTILINE)


@pytest.fixture(scope="module")
def program_of(tmp_path_factory):
    @cache
    def compile_once(source, abi="standard"):
        standard = "-std=gnu++20" if source.suffix == ".cpp" else "-std=gnu11"
        return ABIS[abi](tmp_path_factory.mktemp(source.stem)).compile(source, standard, "-Wall", "-Werror", "-pthread")

    return compile_once


def check_runs(workspace, source, program, runs):
    expected = sorted(" ".join(directions(source, "findings")).split())
    assert runs
    for flags in runs:
        if flags == "alone":
            result = workspace.run_alone(program)
        else:
            result = workspace.run("--fail-on", "never", *flags.split(), program)
        assert (result.status, result.ids) == (0, expected), f"{flags}\n{result.stdout}{result.stderr}"


def runs_across_hosts(source):
    if directions(source, "one host"):
        return []
    return [flags for flags in directions(source, "run") if re.fullmatch(r"-n [2-9]", flags)]


@pytest.mark.parametrize("abi", ABIS)
@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.name)
def test_program(workspace, program_of, source, abi):
    check_runs(workspace, source, program_of(source, abi), directions(source, "run"))


@pytest.mark.parametrize("source", filter(runs_across_hosts, SOURCES), ids=lambda source: source.name)
def test_program_with_a_host_for_each_rank(cluster, program_of, source):
    check_runs(cluster, source, program_of(source), runs_across_hosts(source))


@pytest.mark.parametrize("name", ["bulk.c", "progress.c", "send_modes.c"])
def test_program_where_the_kernel_refuses_to_copy(workspace, program_of, name):
    folder = Path(__file__).parent
    confine = workspace.folder / "confine"
    subprocess.run(["cc", folder.parent / "confine.c", "-o", confine], check=True)
    check_runs(workspace, folder / name, program_of(folder / name), [f"-n 2 {confine}"])


def test_each_function_succeeds_in_some_program(workspace, program_of):
    declared = set(re.findall(r"\bP(MPI_\w+)\(", (BUILD / "include/mpi.h").read_text()))
    succeeded = set()
    for source in SOURCES:
        trace = workspace.run("--trace", *directions(source, "run")[-1].split(), program_of(source)).stderr
        succeeded.update(re.findall(r"^\[rank \d+\] < (\w+)\(.*\) = (?!MPI_ERR_|MPI_T_ERR_)", trace, re.MULTILINE))

    # This one succeeds by not returning.
    assert workspace.run(workspace.build_body("MPI_Abort(MPI_COMM_WORLD, 7);")).status == 7
    succeeded.add("MPI_Abort")

    assert len(declared) == IN_THE_STANDARD + REMOVED_FROM_IT + FOR_FORTRAN
    assert declared <= succeeded, " ".join(sorted(declared - succeeded))
