"""Heap tracking where the tracker does not come first by itself."""

import pytest
from conftest import execute, without_sanitizers

pytestmark = without_sanitizers

SOLVER = """#include <mpi.h>
#include <cstdio>
#include <cstdlib>
#include <vector>
extern "C" void solve(int count) {
  MPI_Init(nullptr, nullptr);
  std::vector<std::vector<int>> neighbours(8, std::vector<int>(8));
  for (auto& each : neighbours) MPI_Bcast(each.data(), 8, MPI_INT, 0, MPI_COMM_WORLD);
  auto* tiny = static_cast<int*>(std::calloc(2, sizeof(int)));
  MPI_Bcast(tiny, count, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Bcast(new int[2](), count, MPI_INT, 0, MPI_COMM_WORLD);
  std::printf("%s", std::getenv("LD_PRELOAD") != nullptr ? std::getenv("LD_PRELOAD") : "");
  MPI_Finalize();
}
"""
LINKING = "void solve(int);\nint main(int argc, char **argv) { solve(1 + argc); }"
LOADING = """#include <dlfcn.h>
int main(int argc, char **argv) { ((void (*)(int))dlsym(dlopen("./libsolver.so", RTLD_NOW), "solve"))(1 + argc); }"""


def build(workspace, main, *libraries):
    workspace.build(SOLVER, "-shared", "-fPIC", name="libsolver.so", suffix=".cpp")
    command = ["cc", workspace.write("main.c", main), "-Wl,--no-as-needed", *libraries, "-o", "program"]
    execute(*command, cwd=workspace.folder, check=True)
    return "./program"


def check_tracking(workspace, *command, preloaded=""):
    assert workspace.run(*command, "too many").ids == ["buffer.overrun"] * 2
    correct = workspace.run(*command)
    correct.assert_clean()
    assert correct.stdout == preloaded and "heap" not in correct.unchecked


def test_mpi_is_linked_through_another_library(workspace):
    check_tracking(workspace, build(workspace, LINKING, "./libsolver.so"))


def test_mpi_is_loaded_late_by_a_program_that_a_shell_starts(workspace):
    check_tracking(workspace, "sh", "-c", '"$0" "$@"', build(workspace, LOADING))


@pytest.mark.parametrize("allocator", ["libjemalloc.so.2", "libtcmalloc_minimal.so.4", "libmimalloc.so"])
def test_another_allocator(workspace, allocator):
    check_tracking(workspace, build(workspace, LINKING, f"-l:{allocator}", "./libsolver.so"))


def test_an_allocator_that_the_user_preloads_stays_preloaded(workspace):
    program = build(workspace, LINKING, "./libsolver.so")
    check_tracking(workspace, "env", "LD_PRELOAD=libjemalloc.so.2", program, preloaded="libjemalloc.so.2")


def test_tracking_steps_aside_for_an_allocators_own_functions(workspace):
    main = "void sdallocx(); void *used = sdallocx; void release(void *block) { sdallocx(block, 8, 0); }\n" + LINKING
    result = workspace.run(build(workspace, main, "-l:libjemalloc.so.2", "./libsolver.so"))
    result.assert_clean()
    assert "heap" in result.unchecked
