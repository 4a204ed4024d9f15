module counts
  integer :: barriers = 0, elements = 0
end module

subroutine MPI_Barrier(comm, ierror)
  use counts
  integer :: comm, ierror
  barriers = barriers + 1
  call PMPI_Barrier(comm, ierror)
end subroutine

subroutine MPI_Barrier_f08(comm, ierror)
  use counts
  use mpi_f08, only: MPI_Comm, PMPI_Barrier
  type(MPI_Comm) :: comm
  integer, optional :: ierror
  barriers = barriers + 10
  call PMPI_Barrier(comm, ierror)
end subroutine

subroutine MPI_Ibcast_f08ts(buffer, count, datatype, root, comm, request, ierror)
  use counts
  use mpi_f08, only: MPI_Comm, MPI_Datatype, MPI_Request, PMPI_Ibcast
  type(*), dimension(..) :: buffer
  integer :: count, root
  type(MPI_Datatype) :: datatype
  type(MPI_Comm) :: comm
  type(MPI_Request) :: request
  integer, optional :: ierror
  elements = elements + size(buffer)
  call PMPI_Ibcast(buffer, count, datatype, root, comm, request, ierror)
end subroutine

subroutine meet_with_mpi_module()
  use mpi
  call MPI_Barrier(MPI_COMM_WORLD, ierr)
end subroutine

program profiling
  use checking
  use counts
  use mpi_f08
  type(MPI_Request) :: request
  integer, asynchronous :: cells(6)
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, cells(1))
  cells = cells(1)
  call MPI_Ibcast(cells(::2), 3, MPI_INTEGER, 1, MPI_COMM_WORLD, request)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  call check(elements == 3 .and. all(cells(::2) == 1), 'the broadcast was counted')
  call MPI_Barrier(MPI_COMM_WORLD)
  call meet_with_mpi_module()
  call check(barriers == 11, 'both were counted')
  call MPI_Finalize()
end program
