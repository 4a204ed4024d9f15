"""The build refuses an include that goes up the order of folders."""

import pytest
from conftest import BUILD, ROOT, execute

ORDER = "runtime/base;runtime/errors;runtime/p2p;checks/races"


def check(workspace, path, header):
    workspace.write(path, f'#include <vector>\n\n#include "{header}"\n')
    return execute("cmake", f"-DROOT={workspace.folder}", f"-DORDER={ORDER}", "-P", ROOT / "cmake/CheckIncludes.cmake")


@pytest.mark.parametrize("header", ["runtime/p2p/send.h", "runtime/base/ref.h", "generated/catalogue.h"])
def test_an_include_may_stay_level_or_go_down(workspace, header):
    checked = check(workspace, "runtime/p2p/receive.cpp", header)
    assert (checked.returncode, checked.stderr) == (0, "")


@pytest.mark.parametrize("header", ["runtime/p2p/send.h", "checks/races/history.h", "generated/catalogue.h",
                                    "../p2p/send.h", "runtime/base/../p2p/send.h"])
def test_an_include_that_goes_up_is_named(workspace, header):
    checked = check(workspace, "runtime/base/lock.h", header)
    assert checked.returncode != 0
    assert f"runtime/base/lock.h may not include {header}" in " ".join(checked.stderr.split())


def test_a_new_folder_needs_a_place(workspace):
    checked = check(workspace, "runtime/extras/new.h", "runtime/base/ref.h")
    assert checked.returncode != 0 and "which has no place in the order" in " ".join(checked.stderr.split())


def test_the_library_is_not_built_without_the_check():
    assert "includes.checked" in execute("ninja", "-C", BUILD, "-t", "commands", "mpi_abi").stdout


def test_the_tools_do_not_link_the_engine():
    commands = execute("ninja", "-C", BUILD, "-t", "commands", "mpiexec", "host-monitor", "monitor", "strictmpi").stdout
    assert "strictmpi_protocol" in commands and "strictmpi_engine" not in commands


def test_the_architecture_page_lists_the_folders_in_their_order():
    commands = execute("ninja", "-C", BUILD, "-t", "commands", "check_includes").stdout
    order = commands.partition("-DORDER=")[2].partition('"')[0].split(";")
    page = (ROOT / "docs/architecture.md").read_text()
    rows = [page.find(f"| `{folder}/` |") for folder in order]
    assert len(rows) > 40 and -1 not in rows and rows == sorted(rows)
