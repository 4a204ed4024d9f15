program two_languages
  use checking
  use mpi
  implicit none
  integer :: keyval, comm, status(MPI_STATUS_SIZE), ierr
  integer(MPI_ADDRESS_KIND) :: value, address
  logical :: found

  call MPI_Init(ierr)
  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, keyval, 0_MPI_ADDRESS_KIND, ierr)
  call MPI_Comm_set_attr(MPI_COMM_WORLD, keyval, 77_MPI_ADDRESS_KIND, ierr)
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, value, found, ierr)
  call MPI_Sendrecv_replace(ierr, 0, MPI_INTEGER, 0, 9, 0, 9, MPI_COMM_SELF, status, ierr)
  call continue_in_c(keyval, value, status, MPI_STATUS_IGNORE, comm, address)

  call MPI_Comm_get_attr(comm, keyval, value, found, ierr)
  call check(found .and. value == address, 'the pointer that C has stored')
  call MPI_Comm_free(comm, ierr)
  call MPI_Comm_delete_attr(MPI_COMM_WORLD, keyval, ierr)
  call MPI_Comm_free_keyval(keyval, ierr)
  call MPI_Finalize(ierr)
end program
