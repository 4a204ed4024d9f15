"""Mistakes in Fortran are found at their lines."""

import pytest
from conftest import without_sanitizers
from errmsgs.examples import check_variant, variant

PROGRAM = """  program example
  {binding}
  integer :: ierr
{declarations}  call MPI_Init(ierr)
{statements}  call MPI_Finalize(ierr)
  end program
"""


def in_f08(name, finding, example, **fields):
    return variant(name, finding, example.lstrip("\n"), language="fortran", **{"definitions": ""} | fields)


def in_binding(binding, name, finding, body, **fields):
    lines = body.lstrip("\n").splitlines(keepends=True)
    declarations = "".join(line for line in lines if "::" in line)
    statements = "".join(line for line in lines if "::" not in line)
    return in_f08(name, finding, PROGRAM.format(binding=binding, declarations=declarations, statements=statements),
                  **fields)


VARIANTS = [
    in_binding("use mpi", "a call with only variables", "handle.null", """
  integer :: comm
- comm = MPI_COMM_NULL
+ comm = MPI_COMM_SELF
  call MPI_Barrier(comm, ierr) ! here
""", says=["at example  program.f90"]),
    in_binding("use mpi", "a continued statement", "rank.out-of-range", """
  call MPI_Send(ierr, 0, MPI_INTEGER, & ! here
-               7, 0, MPI_COMM_WORLD, ierr)
+               MPI_PROC_NULL, 0, MPI_COMM_WORLD, ierr)
"""),
    in_binding("use mpi", "an element of an array of handles", "handle.invalid", """
  integer :: requests(2)
  requests = MPI_REQUEST_NULL
- requests(2) = 0
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierr) ! here
""", says=["array_of_requests(2)"]),
    in_binding("include 'mpif.h'", "a scalar for a status", "argument.too-short", """
- integer :: status ! and here
+ integer :: status(MPI_STATUS_SIZE)
  call MPI_Probe(MPI_PROC_NULL, 0, MPI_COMM_WORLD, status, ierr) ! here
"""),
    in_binding("include 'mpif.h'", "no ierror in a continued call", "argument.no-ierror", """
  integer :: cells(2, 2)
  if (ierr == 0) call MPI_Bcast(cells(1, 1), size([1, 2]), MPI_INTEGER, & ! here
  ! from the first, to all
-                               0, MPI_COMM_WORLD)
+                               0, MPI_COMM_WORLD, ierr)
"""),
    in_binding("include 'mpif.h'", "no ierror in a preprocessed file", "argument.no-ierror", """
  integer :: mine, most
  #define ALL_RANKS MPI_COMM_WORLD, ierr
  call MPI_Bcast(ierr, 0, MPI_INTEGER, 0, ALL_RANKS)
  call MPI_Bcast(ierr, 0, MPI_INTEGER, 0, FROM_A_FLAG)
- call MPI_Allreduce(mine, most, 1, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD) ! here
+ call MPI_Allreduce(mine, most, 1, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD, ierr)
""", flags=["-cpp", "-DFROM_A_FLAG=ALL_RANKS"]),
    in_binding("include 'mpif.h'", "displacements of the default kind", "argument.wrong-kind", """
- integer :: places(2) ! and here
+ integer(MPI_ADDRESS_KIND) :: places(2)
  places = [0, 8]
  call MPI_Type_create_hindexed(2, [1, 1], places, MPI_REAL, newtype, ierr) ! here
  call MPI_Type_free(newtype, ierr)
"""),
    in_binding("include 'mpif.h'", "the type of a local", "variable.type", """
  double precision :: cells(0:3, 2) ! and here
- call MPI_Bcast(cells(0, 2), 4, MPI_REAL, 0, MPI_COMM_WORLD, ierr) ! here
+ call MPI_Bcast(cells(0, 2), 4, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, ierr)
""", says=["cells, of type real(kind=8)", "real(kind=8) :: cells(0:3,2)"]),
    in_binding("use mpi; use fields", "the size of a module's array", "buffer.overrun", """
- call MPI_Bcast(cells, 7, MPI_INTEGER, 0, MPI_COMM_WORLD, ierr) ! here
+ call MPI_Bcast(cells, 6, MPI_INTEGER, 0, MPI_COMM_WORLD, ierr)
""", definitions="  module fields\n  integer :: cells(-2:3) ! and here\n  end module\n", ranks=1),
    in_binding("use mpi; use fields", "the type of a module's allocatable", "variable.type", """
  allocate(cells(4))
- call MPI_Bcast(cells, 4, MPI_INTEGER, 0, MPI_COMM_WORLD, ierr) ! here
+ call MPI_Bcast(cells, 4, MPI_REAL, 0, MPI_COMM_WORLD, ierr)
""", definitions="  module fields\n  real, allocatable :: cells(:) ! and here\n  end module\n"),
    in_binding("use mpi", "the size of an allocatable", "buffer.overrun", """
  real, allocatable :: cells(:)
- allocate(cells(3)) ! and here
+ allocate(cells(4))
  call MPI_Bcast(cells, 4, MPI_REAL, 0, MPI_COMM_WORLD, ierr) ! here
"""),
    in_binding("use sharing", "the type of a dummy argument", "variable.pointee", """
  real :: cells(4)
  call share(cells)
""", definitions="""  module sharing
  use mpi
  contains
  subroutine share(values)
  real :: values(:)
- call MPI_Bcast(values, 4, MPI_INTEGER, 0, MPI_COMM_WORLD, ierr) ! here
+ call MPI_Bcast(values, 4, MPI_REAL, 0, MPI_COMM_WORLD, ierr)
  end subroutine
  end module
"""),
    in_binding("use mpi", "the compiler's copy of a section", "buffer.freed-early", """
  real, allocatable :: cells(:, :)
  integer :: request
  allocate(cells(4, 4))
- call MPI_Irecv(cells(1, :), 4, MPI_REAL, 0, 0, MPI_COMM_SELF, request, ierr) ! here
+ call MPI_Irecv(cells(:, 1), 4, MPI_REAL, 0, 0, MPI_COMM_SELF, request, ierr)
  call MPI_Send(1.0, 1, MPI_REAL, 0, 0, MPI_COMM_SELF, ierr)
  call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
"""),
    in_f08("the type by its descriptor", "variable.type", """
  integer(8) :: total
- call MPI_Reduce([1, 2] * 1.0, total, 1, MPI_INTEGER8, MPI_SUM, 0, MPI_COMM_WORLD) ! here
+ call MPI_Reduce([1, 2] * 1_8, total, 1, MPI_INTEGER8, MPI_SUM, 0, MPI_COMM_WORLD)
""", says=["values of type real(kind=4)"], flags=["-O2"]),
    in_f08("more than a contiguous section", "buffer.overrun", """
  integer :: cells(4, 4)
- call MPI_Bcast(cells(:, 1), 5, MPI_INTEGER, 0, MPI_COMM_WORLD) ! here
+ call MPI_Bcast(cells(1, 1), 5, MPI_INTEGER, 0, MPI_COMM_WORLD)
""", says=["the array that is passed has 16"], ranks=1),
    in_f08("more than a strided section", "buffer.overrun", """
  integer :: cells(4, 4)
- call MPI_Bcast(cells(1, :), 5, MPI_INTEGER, 0, MPI_COMM_WORLD) ! here
+ call MPI_Bcast(cells(1, :), 4, MPI_INTEGER, 0, MPI_COMM_WORLD)
"""),
    in_f08("a pending section", "buffer.modified", """
  integer, asynchronous :: cells(4, 4)
  integer :: row(4)
  type(MPI_Request) :: request
  cells = 0
  call MPI_Isend(cells(1, :), 4, MPI_INTEGER, 0, 0, MPI_COMM_SELF, request) ! here
- cells(1, 3) = 1
+ cells(2, 3) = 1
  call MPI_Recv(row, 4, MPI_INTEGER, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
"""),
    in_f08("a load from a pending section", "buffer.accessed", """
  integer, asynchronous :: cells(4, 4)
  type(MPI_Request) :: request
  cells = 0
  call MPI_Irecv(cells(1, :), 4, MPI_INTEGER, 0, 0, MPI_COMM_SELF, request) ! and here
- rank = cells(1, 3) ! here
+ rank = cells(2, 3)
  call MPI_Send(rank, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
"""),
    in_f08("printing a pending section", "buffer.accessed", """
  integer, asynchronous :: cells(4, 4)
  type(MPI_Request) :: request
  cells = 0
  call MPI_Irecv(cells(1, :), 4, MPI_INTEGER, 0, 0, MPI_COMM_SELF, request) ! and here
- print *, cells(:, 2) ! here
+ print *, cells(2, :), cells(3, 3)
  call MPI_Send(rank, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
"""),
    in_f08("a crash", "exit.signal", """
  integer, pointer :: nowhere => null()
- nowhere = 1 ! here
""", status=139, suits_sanitizers=False),
]


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_variant(workspace, entry, says):
    check_variant(workspace, entry, says)


@without_sanitizers
def test_storage_association_is_no_mistake(workspace):
    program = workspace.build("""
subroutine share_pivots(work)
  use mpi
  integer :: work(4)
  call MPI_Bcast(work, 4, MPI_INTEGER, 0, MPI_COMM_WORLD, ierr)
end subroutine

program example
  use mpi
  double precision :: work(100)
  integer :: first, second, pair(2), longer(4)
  common /block/ first, second
  equivalence (pair, longer)
  call MPI_Init(ierr)
  call share_pivots(work)
  call MPI_Bcast(first, 2, MPI_INTEGER, 0, MPI_COMM_WORLD, ierr)
  call MPI_Bcast(pair, 4, MPI_INTEGER, 0, MPI_COMM_WORLD, ierr)
  call MPI_Finalize(ierr)
end program
""", suffix=".f90")
    workspace.run("-n", 2, program).assert_clean()
