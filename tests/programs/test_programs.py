"""Runs the programs of this folder. Each checks its own results, and starts with lines that say how to run it:

  // run: FLAGS      once for each such line; `alone` is without mpiexec
  // findings: IDS   exactly these, if it makes mistakes on purpose
  // clock rate: N   its timeouts pass N times as fast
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

    def compiler_without_sanitizers(self, source):
        return ["c++" if source.suffix == ".cpp" else "cc", "-g", f"-I{BUILD}/generated/mpich", f"-I{BUILD}/include"]

    def compiler_for(self, source):
        library = BUILD / "lib/libstrictmpi_mpich.so"
        return [*self.compiler_without_sanitizers(source), f"-Wl,-rpath,{BUILD}/lib", "-Wl,--no-as-needed", library]


ABIS = {"standard": Workspace} if HAS_SANITIZERS else {"standard": Workspace, "mpich": GeneratedMpichWorkspace}


def directions(source, key):
    return re.findall(rf"^// {key}: (.*)$", source.read_text(), re.MULTILINE)


@pytest.fixture(scope="module")
def program_of(tmp_path_factory):
    @cache
    def compile_once(source, abi="standard"):
        standard = "-std=gnu++20" if source.suffix == ".cpp" else "-std=gnu11"
        return ABIS[abi](tmp_path_factory.mktemp(source.stem)).link(source, standard, "-Wall", "-Werror", "-pthread")

    return compile_once


@pytest.fixture
def run_program(speed_up_clock):
    def run(workspace, source, program, flags):
        [rate] = directions(source, "clock rate") or [1]
        speed_up_clock(rate)
        return workspace.run_alone(program) if flags == ["alone"] else workspace.run(*flags, program)

    return run


def check_runs(run_program, workspace, source, program, runs):
    expected = sorted(" ".join(directions(source, "findings")).split())
    assert runs
    for flags in runs:
        words = flags.split() if flags == "alone" else ["--fail-on", "never", *flags.split()]
        result = run_program(workspace, source, program, words)
        assert (result.status, result.ids) == (0, expected), f"{flags}\n{result.stdout}{result.stderr}"


def runs_across_hosts(source):
    if directions(source, "one host"):
        return []
    return [flags for flags in directions(source, "run") if re.fullmatch(r"-n [2-9]", flags)]


@pytest.mark.parametrize("abi", ABIS)
@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.name)
def test_program(workspace, program_of, run_program, source, abi):
    check_runs(run_program, workspace, source, program_of(source, abi), directions(source, "run"))


@pytest.mark.parametrize("source", filter(runs_across_hosts, SOURCES), ids=lambda source: source.name)
def test_program_with_a_host_for_each_rank(cluster, program_of, run_program, source):
    check_runs(run_program, cluster, source, program_of(source), runs_across_hosts(source))


@pytest.mark.parametrize("name", ["bulk.c", "progress.c", "send_modes.c"])
def test_program_where_the_kernel_refuses_to_copy(workspace, program_of, run_program, name):
    folder = Path(__file__).parent
    confine = workspace.folder / "confine"
    subprocess.run(["cc", folder.parent / "confine.c", "-o", confine], check=True)
    check_runs(run_program, workspace, folder / name, program_of(folder / name), [f"-n 2 {confine}"])


@pytest.mark.parametrize("name", ["intercommunicators.cpp", "intercommunicator_parts.cpp"])
def test_program_with_a_core_for_each_rank(workspace, program_of, run_program, many_cores, name):
    source = Path(__file__).parent / name
    check_runs(run_program, workspace, source, program_of(source), directions(source, "run"))


def test_each_function_succeeds_in_some_program(workspace, program_of, run_program):
    declared = set(re.findall(r"\bP(MPI_\w+)\(", (BUILD / "include/mpi.h").read_text()))
    succeeded = set()
    for source in SOURCES:
        flags = ["--trace", *directions(source, "run")[-1].split()]
        trace = run_program(workspace, source, program_of(source), flags).stderr
        succeeded.update(re.findall(r"^\[rank \d+\] < (\w+)\(.*\) = (?!MPI_ERR_|MPI_T_ERR_)", trace, re.MULTILINE))

    # This one succeeds by not returning.
    assert workspace.run(workspace.build_body("MPI_Abort(MPI_COMM_WORLD, 7);")).status == 7
    succeeded.add("MPI_Abort")

    assert len(declared) == IN_THE_STANDARD + REMOVED_FROM_IT + FOR_FORTRAN
    assert declared <= succeeded, " ".join(sorted(declared - succeeded))
