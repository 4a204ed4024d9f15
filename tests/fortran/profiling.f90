module counts
  integer :: barriers = 0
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

subroutine meet_with_mpi_module()
  use mpi
  call MPI_Barrier(MPI_COMM_WORLD, ierr)
end subroutine

program profiling
  use checking
  use counts
  use mpi_f08
  call MPI_Init()
  call MPI_Barrier(MPI_COMM_WORLD)
  call meet_with_mpi_module()
  call check(barriers == 11, 'both were counted')
  call MPI_Finalize()
end program
