! Buffers as Fortran programs keep them. Each line with a finding's id in its comment must get that finding, unless the
! program has an argument, which makes it correct.
module mesh
  type chunk_type
    real(8), allocatable :: edge(:)
  end type
  type(chunk_type), allocatable :: chunks(:)
  real(8), allocatable :: field(:, :)
end module

module unused
  integer :: total
end module

program allocatables
  use mesh
  use mpi
  implicit none
  integer :: ierror, datatype, request
  logical :: is_fixed
  real(8) :: grid(4, 4), column(4)
  call MPI_Init(ierror)
  is_fixed = command_argument_count() > 0
  datatype = merge(MPI_DOUBLE_PRECISION, MPI_REAL, is_fixed)
  allocate(chunks(2), field(4, 4))
  allocate(chunks(2)%edge(8))
  grid = total()
  call MPI_Bcast(chunks(2)%edge, 4, datatype, 0, MPI_COMM_SELF, ierror) ! variable.type
  call MPI_Barrier(MPI_COMM_SELF, ierror)
  call MPI_Bcast(field(1, 2), 4, datatype, 0, MPI_COMM_SELF, ierror) ! variable.type
  call share(field, datatype)

  call start(grid(:, 2), request)
  call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
  if (.not. is_fixed) then
    call MPI_Ibcast(2 * grid(1, 1), 1, MPI_REAL8, 0, MPI_COMM_SELF, request, ierror) ! buffer.out-of-scope
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
  end if
  block
    real(8) :: column(8)
    column = 1
    call MPI_Bcast(column, 8, MPI_REAL8, 0, MPI_COMM_SELF, ierror)
  end block
  call start(column(1:4), request)
  call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
  call MPI_Finalize(ierror)
contains
  subroutine share(values, datatype)
    real(8) :: values(*)
    integer :: datatype
    call MPI_Allreduce(MPI_IN_PLACE, values, 4, datatype, MPI_SUM, MPI_COMM_SELF, ierror) ! variable.pointee
  end subroutine

  subroutine start(values, request)
    real(8) :: values(4)
    integer :: request
    call MPI_Ibcast(values, 4, MPI_REAL8, 0, MPI_COMM_SELF, request, ierror)
  end subroutine

  real(8) function total()
    call MPI_Allreduce(1d0, total, 1, MPI_REAL8, MPI_SUM, MPI_COMM_SELF, ierror)
  end function
end program
