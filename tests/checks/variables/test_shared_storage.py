"""Memory is blamed on a variable only if the call's buffer really is that variable."""

import shutil

import pytest
from conftest import without_sanitizers

# AddressSanitizer moves local variables, so nothing is said of them.
pytestmark = without_sanitizers

CPP = """#include <mpi.h>
#include <array>
#include <memory_resource>
#include <ucontext.h>
#include <vector>
{definitions}
int main(int argc, char** argv) {{
  MPI_Init(&argc, &argv);
  {body}
  MPI_Finalize();
}}
"""
CORRECT = {
    "a temporary in the slot of a later array": ("std::array<float, 12> weights() { return {}; }", """
  MPI_Bcast(weights().data(), 12, MPI_FLOAT, 0, MPI_COMM_SELF);
  long counts[6] = {argc};
  MPI_Bcast(counts, 6, MPI_LONG, 0, MPI_COMM_SELF);"""),
    "a temporary in the slot of an earlier block's array": ("std::array<double, 9> forces() { return {}; }", """
  { short flags[8] = {}; MPI_Bcast(flags, 8, MPI_SHORT, 0, MPI_COMM_SELF); }
  MPI_Bcast(forces().data(), 9, MPI_DOUBLE, 0, MPI_COMM_SELF);"""),
    "an arena on the stack": ("", """
  long storage[128];
  std::pmr::monotonic_buffer_resource arena(storage, sizeof storage);
  std::pmr::vector<float> values(10, &arena);
  MPI_Bcast(values.data(), 10, MPI_FLOAT, 0, MPI_COMM_SELF);"""),
    "a pool that hands out parts of a static array": ("""
double pool[64];
template <class T> T* take(int offset) { return new (pool + offset) T[8](); }""", """
  int* indices = take<int>(argc);
  MPI_Bcast(indices, 8, MPI_INT, 0, MPI_COMM_SELF);"""),
    "an object that is placed in a scalar": ("", """
  long room;
  auto* weight = new (&room) double(argc);
  MPI_Bcast(weight, 1, MPI_DOUBLE, 0, MPI_COMM_SELF);"""),
    "the variables of a section, as a whole": ("""
[[gnu::section("settings"), gnu::used]] int steps = 1, level = 2;
extern "C" char __start_settings[], __stop_settings[];""", """
  MPI_Bcast(__start_settings, __stop_settings - __start_settings, MPI_BYTE, 0, MPI_COMM_SELF);"""),
    "a fiber whose stack is a typed array": ("""
long stack[1 << 15];
void work() { float sums[4] = {}; MPI_Bcast(sums, 4, MPI_FLOAT, 0, MPI_COMM_SELF); }""", """
  ucontext_t caller, fiber;
  getcontext(&fiber);
  fiber.uc_stack = {stack, 0, sizeof stack};
  fiber.uc_link = &caller;
  makecontext(&fiber, work, 0);
  swapcontext(&caller, &fiber);"""),
    "variable-length arrays that trade their room": ("""
[[gnu::noinline]] void send(int length) {
  int values[length];
  __builtin_memset(values, 0, sizeof values);
  MPI_Bcast(values, length, MPI_INT, 0, MPI_COMM_SELF);
}
[[gnu::noinline]] void pad(int length) {
  volatile int padding[516 - length];
  padding[0] = 0;
  send(length);
  padding[0] = 1;
}""", """
  for (int length : {4, 256, 512, 64, 512}) pad(length * argc);"""),
}
FLAGS = [["-O0", "-fstack-protector-strong"], ["-O2"]]


@pytest.mark.parametrize("flags", FLAGS, ids=" ".join)
@pytest.mark.parametrize("name", CORRECT)
def test_correct_use_of_shared_storage(workspace, each_compiler, name, flags):
    definitions, body = CORRECT[name]
    text = CPP.format(definitions=definitions, body=body)
    result = workspace.run(workspace.build(text, "-std=c++17", *flags, suffix=".cpp"))
    assert (result.status, result.ids) == (0, []), result.stderr


def test_the_array_beside_a_temporary_is_still_checked(workspace):
    definitions, body = CORRECT["a temporary in the slot of a later array"]
    text = CPP.format(definitions=definitions, body=body.replace("MPI_LONG", "MPI_DOUBLE"))
    result = workspace.run(workspace.build(text, *FLAGS[0], suffix=".cpp"))
    assert result.ids == ["variable.type"] and "counts[0]" in result.stderr


TWINS = """
template <class T> [[gnu::noinline]] static void reset(MPI_Datatype type) {
  T values[6];
  __builtin_memset(values, 0, sizeof values);
  MPI_Bcast(values, 6, type, 0, MPI_COMM_SELF);
}
static const long kNone = 0;
static const double kNothing = 0;"""
USING_TWINS = """
  reset<long>(MPI_LONG);
  reset<double>(MPI_DOUBLE);
  char received[8];
  MPI_Gather(&kNone, 1, MPI_LONG, received, 1, MPI_LONG, 0, MPI_COMM_SELF);
  MPI_Gather(&kNothing, 1, MPI_DOUBLE, received, 1, MPI_DOUBLE, 0, MPI_COMM_SELF);"""


@pytest.mark.parametrize("flags", [
    ["-ffunction-sections", "-fuse-ld=gold", "-Wl,--icf=all"], ["-fno-strict-aliasing"], ["-fmerge-all-constants"],
], ids=lambda flags: flags[-1])
def test_functions_and_constants_that_differ_only_in_type_can_be_merged(workspace, flags):
    if "-fuse-ld=gold" in flags and not shutil.which("ld.gold"):
        pytest.skip("binutils has dropped gold")
    program = workspace.build(CPP.format(definitions=TWINS, body=USING_TWINS), "-O2", *flags, suffix=".cpp")
    workspace.run(program).assert_clean()


def test_an_associate_name_and_another_statement_of_the_line_are_not_the_calls(workspace):
    workspace.run(workspace.build("""
        program names
          use mpi_f08
          use iso_c_binding
          real(8), target :: grid(4, 4)
          integer, pointer :: view(:)
          integer :: row(8)
          real :: sums(8)
          call MPI_Init()
          grid = 0; row = 1
          call MPI_Allreduce(real(row), sums, 8, MPI_REAL, MPI_SUM, MPI_COMM_WORLD)
          associate(row => grid(2, :))
            print *, row
          end associate
          call c_f_pointer(c_loc(grid), view, [32]); call MPI_Bcast(view, 32, MPI_INTEGER, 0, MPI_COMM_WORLD)
          call MPI_Finalize()
        end program""", "-O2", suffix=".f90")).assert_clean()


FORTRAN_BLOCKS = """
program blocks
  use mpi_f08
  implicit none
  real(8) :: local(8) = 1, total(8)
  call MPI_Init()
  call MPI_Allreduce(2 * local, total, 8, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
  block
    integer :: ids(16)
    ids = 0
    call MPI_Bcast(ids, 16, {datatype}, 0, MPI_COMM_WORLD)
  end block
  call MPI_Allreduce(3 * local, total, 8, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
  call MPI_Finalize()
end program
"""


@pytest.mark.parametrize("datatype, ids", [("MPI_INTEGER", []), ("MPI_REAL", ["variable.type"])])
def test_a_fortran_temporary_beside_a_block(workspace, datatype, ids):
    program = workspace.build(FORTRAN_BLOCKS.format(datatype=datatype), *FLAGS[0], suffix=".f90")
    assert workspace.run(program).ids == ids
