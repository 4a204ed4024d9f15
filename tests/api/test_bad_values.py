import re

import pytest
from conftest import BIN, BUILD, ROOT, execute, without_sanitizers


@pytest.mark.parametrize("program", ["bad_values", pytest.param("bad_values_openmpi", marks=without_sanitizers)])
def test_each_bad_value_of_each_parameter_is_refused_and_changes_nothing(workspace, program):
    result = workspace.run("-n", 2, "--initial-errhandler", "mpi_errors_return", "--fail-on", "never",
                           "--max-findings", 100000, BUILD / "tests" / program)
    assert result.status == 0, result.stdout
    refusals = sum(map(int, re.findall(r"^refused (\d+)$", result.stdout, re.MULTILINE)))
    assert refusals > 5000
    assert sum(finding["count"] for finding in result.findings) == refusals
    assert {finding["locations"][0]["stack"][0]["file"] for finding in result.findings} == {
        str(BUILD / "generated/bad_values.cpp")
    }


def exported_symbols():
    listing = execute("nm", "--dynamic", "--defined-only", BUILD / "lib/libmpi_abi.so.1").stdout
    return {name: (address, kind) for address, kind, name in map(str.split, listing.splitlines())}


def test_the_library_exports_what_its_headers_declare_and_nothing_else():
    headers = "".join(path.read_text() for path in (BUILD / "include").glob("*mpi.h"))
    declared = re.findall(r"^(?!typedef)\w[\w *]* (\w+)\(", headers, re.MULTILINE)
    variables = re.findall(r"^extern .* (\w+);", headers, re.MULTILINE)
    for_hooks = re.findall(r"strictmpi_hook_\w+", (ROOT / "src/checks/happens_before/hook_interface.h").read_text())
    for_fortran = ["strictmpi_announce_fortran", "strictmpi_set_ignored_statuses"]
    assert sorted(exported_symbols()) == sorted([*declared, *variables, *for_hooks, *for_fortran])


def test_each_mpi_name_is_a_weak_alias_of_its_pmpi_name():
    symbols = exported_symbols()
    names = [name for name in symbols if name.startswith("MPI_") and not name.isupper()]
    assert "MPI_Send_c" in names
    assert {name: symbols[name] for name in names} == {name: (symbols["P" + name][0], "W") for name in names}


def test_the_headers_are_strict_c99(workspace):
    source = workspace.folder / "headers.c"
    source.write_text("#include <mpi.h>\n#include <strictmpi.h>\n")
    assert execute(BIN / "mpicc", "-std=c99", "-pedantic-errors", "-Wall", "-fsyntax-only", source).stderr == ""
