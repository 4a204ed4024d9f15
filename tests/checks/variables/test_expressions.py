"""Buffers against the types in their arguments' expressions, wherever the memory lies and however it is optimized."""

import re
from pathlib import Path

import pytest
from conftest import execute, without_sanitizers
from errmsgs.examples import check_variant, variant

# AddressSanitizer moves local variables, and has the heap to itself.
pytestmark = without_sanitizers

FOLDER = Path(__file__).parent
BUILDS = [("g++", "-O0"), ("g++", "-O2"), ("clang++", "-O2")]


def marked_in(source):
    marks = [re.search(r"(?://|!) ([a-z]+\.[a-z-]+)$", line) for line in source.read_text().splitlines()]
    return sorted((number, mark[1]) for number, mark in enumerate(marks, 1) if mark)


def check_marked_lines(workspace, source, *flags):
    program = workspace.compile(source, *flags)
    result = workspace.run(program)
    found = sorted((finding["locations"][0]["stack"][0]["line"], finding["id"]) for finding in result.findings)
    assert found == marked_in(source), result.stderr
    workspace.run(program, "fixed").assert_clean()


@pytest.mark.parametrize("compiler, level", BUILDS)
def test_containers(workspace, monkeypatch, compiler, level):
    monkeypatch.setenv("STRICTMPI_CXX", compiler)
    check_marked_lines(workspace, FOLDER / "containers.cpp", "-std=c++17", level)


@pytest.mark.parametrize("compiler, level", [*BUILDS, ("g++", "-Os")])
def test_legal_expressions(workspace, monkeypatch, compiler, level):
    monkeypatch.setenv("STRICTMPI_CXX", compiler)
    workspace.run(workspace.compile(FOLDER / "legal_expressions.cpp", "-std=c++17", level)).assert_clean()


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_allocatables(workspace, level):
    check_marked_lines(workspace, FOLDER / "allocatables.f90", level)


POINTER = """
  double *values = calloc(4, sizeof *values); // and here
- MPI_Bcast(values, 4, MPI_FLOAT, 0, MPI_COMM_WORLD); // here
+ MPI_Bcast(values, 4, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  free(values);
"""
VARIANTS = [
    variant("a pointer from malloc", "variable.pointee", POINTER, flags=["-O2"]),
    variant("zstd", "variable.pointee", POINTER, flags=["-O2", "-Wl,--compress-debug-sections=zstd"]),
    variant("split debug information", "variable.pointee", POINTER, flags=["-O2", "-gsplit-dwarf"]),
    variant("locals that share a slot", "buffer.overrun", flags=["-O2"], example="""
  for (int step = 0; step < 2; step++) {
    double wide[64] = {0};
    MPI_Bcast(wide, 64, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  }
  if (argc > 0) {
    int narrow[16] = {0}; // and here
-   MPI_Allreduce(MPI_IN_PLACE, narrow, 17, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // here
+   MPI_Allreduce(MPI_IN_PLACE, narrow, 16, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  }
"""),
    variant("a vector that is only reserved", "buffer.beyond-size", flags=["-O3"], example="""
  std::vector<double> weights; // and here
- weights.reserve(4 * argc);
+ weights.resize(4 * argc);
  MPI_Bcast(weights.data(), 4, MPI_DOUBLE, 0, MPI_COMM_WORLD); // here
"""),
    variant("a reserved vector that a wrapper gets", "buffer.beyond-size", flags=["-O2"], definitions="""
  #include <vector>
  [[gnu::noinline]] void share(std::vector<double> &values, int count) {
    MPI_Bcast(values.data(), count, MPI_DOUBLE, 0, MPI_COMM_WORLD); // here
  }
""", example="""
  std::vector<double> weights; // and here
- weights.reserve(4 * argc);
+ weights.resize(4 * argc);
  share(weights, 4);
"""),
    variant("a copy of a section on the stack", "buffer.out-of-scope", language="fortran", definitions="",
            flags=["-O2"], says=["the compiler's copy"], example="""
  program example
    include 'mpif.h'
    real(8) :: grid(4, 4)
    integer :: request
    call MPI_Init(ierr)
-   call MPI_Ibcast(grid(1, :), 4, MPI_REAL8, 0, MPI_COMM_WORLD, request, ierr) ! here
+   call MPI_Ibcast(grid(:, 1), 4, MPI_REAL8, 0, MPI_COMM_WORLD, request, ierr)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
    call MPI_Finalize(ierr)
  end program
"""),
    variant("a default integer expression as an address", "argument.wrong-kind", flags=["-O2"], example="""
  program example
    include 'mpif.h'
    integer :: type, rank
    call MPI_Init(ierr)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
-   call MPI_Type_create_hvector(2, 1, 8 * (rank + 1), MPI_REAL, type, ierr) ! here
+   call MPI_Type_create_hvector(2, 1, 8_MPI_ADDRESS_KIND * (rank + 1), MPI_REAL, type, ierr)
    call MPI_Type_free(type, ierr)
    call MPI_Finalize(ierr)
  end program
"""),
]


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_variant(workspace, entry, says):
    check_variant(workspace, entry, says)


def test_separate_debug_information(workspace):
    program = workspace.build_body("long total = 0;\nMPI_Bcast(&total, 1, MPI_INT, 0, MPI_COMM_WORLD);", "-O2")
    execute("objcopy", "--only-keep-debug", "--compress-debug-sections=zstd", program, f"{program}.debug", check=True)
    execute("objcopy", "--strip-all", f"--add-gnu-debuglink={program}.debug", program, check=True)
    assert workspace.run(program).ids == ["variable.type"]


@pytest.mark.parametrize("binding", ["include 'mpif.h'", "use mpi", "use mpi_f08"])
def test_default_reals_of_eight_bytes(workspace, binding):
    result = workspace.run("-n", 2, workspace.build(f"""program wide
  {binding}
  real :: own = 1.5, total
  call MPI_Init(ierr)
  call MPI_Allreduce(own, total, 1, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD, ierr)
  if (total /= 3 .or. MPI_Wtick() <= 0 .or. MPI_Wtick() > 1) stop 1
  call MPI_Finalize(ierr)
end program""", "-fdefault-real-8", suffix=".f90"))
    result.assert_clean()


@pytest.mark.parametrize("use, shows_receive", [("shape.name[0]", True), ("*(volatile char *)16", False)])
def test_a_crash_shows_the_receive_that_brought_its_address(workspace, use, shows_receive):
    result = workspace.run("-n", 2, workspace.build_body(f"""
  struct {{ int sides; const char *name; }} shape = {{3, rank == 0 ? (char *)0x123400000 : "triangle"}};
  MPI_Bcast(&shape, sizeof shape, MPI_BYTE, 0, MPI_COMM_WORLD);
  if (rank == 1) putchar({use});""", "-O2"))
    [finding] = result.findings
    calls = [location["call"] for location in finding["locations"]]
    assert (finding["id"], calls) == ("exit.signal", ["SIGSEGV"] + ["MPI_Bcast"] * shows_receive), result.stderr
