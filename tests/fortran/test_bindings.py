"""Correct Fortran programs, which check their own results."""

import re
from pathlib import Path

import pytest
from conftest import BIN, BUILD, execute, without_sanitizers

HERE = Path(__file__).parent
PROGRAMS = ["include_file.f", "mpi_module.f90", "f08_module.f90", "spawning.f90", "two_languages.f90", "profiling.f90"]


def check_program(workspace, name, *flags):
    source = HERE / name
    in_c = source.with_suffix(".c")
    objects = [workspace.compile(in_c, "-c", name="in_c.o")] if in_c.exists() else []
    result = workspace.run("-n", 2, workspace.compile(source, *flags, HERE / "checking.f90", *objects))
    expected = {"state.removed"} if name == "include_file.f" else set()
    assert (result.status, set(result.ids)) == (0, expected), result.stdout + result.stderr


# With MPICH's mpi_f08, gfortran passes copies of components.
@pytest.mark.parametrize("name", [*PROGRAMS, "components.f90", "handles.f90"])
def test_program(workspace, name):
    check_program(workspace, name)


@without_sanitizers
@pytest.mark.parametrize("flags", ["-O2", "-fsanitize=mpi", "-fsanitize=mpi -static-libgfortran"])
@pytest.mark.parametrize("name", PROGRAMS[:3])
def test_program_with_flags(workspace, name, flags):
    check_program(workspace, name, *flags.split())


@without_sanitizers
@pytest.mark.parametrize("name", PROGRAMS)
def test_program_built_for_mpich(mpich_workspace, name):
    check_program(mpich_workspace, name)


@without_sanitizers
@pytest.mark.parametrize("name", ["include_file.f", "handles.f90", "spawning.f90", "two_languages.f90"])
def test_program_built_for_open_mpi(openmpi_workspace, name):
    check_program(openmpi_workspace, name, "-fallow-argument-mismatch")


@without_sanitizers
def test_another_version_of_gfortran_gets_modules_of_its_own(workspace, monkeypatch):
    other = workspace.write("old-gfortran", '#!/bin/sh\n[ "$1" != -dumpversion ] || exec echo 7\nexec gfortran "$@"\n')
    other.chmod(0o755)
    monkeypatch.setenv("STRICTMPI_FC", str(other))
    monkeypatch.setenv("XDG_CACHE_HOME", str(workspace.folder / "cache"))
    check_program(workspace, "f08_module.f90")
    [module] = workspace.folder.glob("cache/strictmpi/gfortran-7-*/mpi_f08.mod")
    assert execute(BIN / "mpifort", "--showme:compile").stdout.startswith(f"-I{module.parent} ")


def test_each_procedure_of_the_modules_is_in_the_library():
    source = (BUILD / "generated/modules.f90").read_text()
    interfaces = re.findall(r"(?:subroutine|function) (P?MPI_\w+)\(", source)
    declared = {name.lower() + "_" for name in interfaces if "_function" not in name}
    declared.update(re.findall(r'name="(\w+)"', source))
    exported = execute("nm", "--dynamic", "--defined-only", BUILD / "lib/libmpifort_abi.so.1").stdout.split()
    assert {"mpi_send_", "pmpi_send_c_f08ts_", "mpi_wtime_f08_", "mpi_alloc_mem_cptr_"} <= declared <= set(exported)


@pytest.mark.parametrize("wrapper, suffix", [("mpif77", ".f"), ("mpif90", ".f90")])
def test_the_include_file_is_standard_fortran_in_both_forms(workspace, wrapper, suffix):
    source = workspace.write("empty" + suffix, "      implicit none\n      include 'mpif.h'\n      end\n")
    compiled = execute(BIN / wrapper, "-std=f95", "-Wall", "-fsyntax-only", source)
    assert (compiled.returncode, compiled.stderr) == (0, "")
