! Handles in each place where they pass between mpi_f08 and the library, with only what MPI 3.1 has.
module callbacks
  use checking
  use mpi_f08
  implicit none
  integer :: calls = 0
contains
  subroutine add(in, inout, length, datatype)
    use iso_c_binding
    type(c_ptr), value :: in, inout
    integer :: length
    type(MPI_Datatype) :: datatype
    integer, pointer :: terms(:), sums(:)
    call check(datatype == MPI_INTEGER, "the datatype of an operation")
    call c_f_pointer(in, terms, [length])
    call c_f_pointer(inout, sums, [length])
    sums = sums + terms
  end subroutine

  subroutine handle_error(comm, code)
    type(MPI_Comm) :: comm
    integer :: code
    call check(comm == MPI_COMM_SELF .and. code == MPI_ERR_OTHER, "the arguments of an error handler")
    calls = calls + 1
  end subroutine

  subroutine delete(comm, keyval, value, state, ierror)
    type(MPI_Comm) :: comm
    integer :: keyval, ierror
    integer(MPI_ADDRESS_KIND) :: value, state
    call check(comm == MPI_COMM_WORLD .and. value == 7, "the arguments of a delete callback")
    calls = calls + 1
    ierror = MPI_SUCCESS
  end subroutine
end module

program handles
  use callbacks
  implicit none
  type(MPI_Op) :: op
  type(MPI_Errhandler) :: handler
  type(MPI_Datatype) :: pair, parts(2)
  type(MPI_Request) :: requests(3)
  type(MPI_Status) :: statuses(3)
  integer(MPI_ADDRESS_KIND) :: offsets(2)
  integer :: total = 1, keyval, lengths(3), bytes
  integer, asynchronous :: sent = 5, got
  real(8) :: grid(2, 2)
  call MPI_Init()

  call MPI_Op_create(add, .true., op)
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, op, MPI_COMM_WORLD)
  call MPI_Op_free(op)
  call check(total == 2 .and. op == MPI_OP_NULL, "a user's operation")

  call MPI_Comm_create_errhandler(handle_error, handler)
  call MPI_Comm_set_errhandler(MPI_COMM_SELF, handler)
  call MPI_Errhandler_free(handler)
  call MPI_Comm_call_errhandler(MPI_COMM_SELF, MPI_ERR_OTHER)
  call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete, keyval, 0_MPI_ADDRESS_KIND)
  call MPI_Comm_set_attr(MPI_COMM_WORLD, keyval, 7_MPI_ADDRESS_KIND)
  call MPI_Comm_delete_attr(MPI_COMM_WORLD, keyval)
  call MPI_Comm_free_keyval(keyval)
  call check(calls == 2, "the callbacks have run")

  offsets = [0, 8]
  call MPI_Type_create_struct(2, [1, 1], offsets, [MPI_REAL8, MPI_LOGICAL], pair)
  call MPI_Type_get_contents(pair, 3, 2, 2, lengths, offsets, parts)
  call MPI_Type_free(pair)
  call check(parts(1) == MPI_REAL8 .and. parts(2) == MPI_LOGICAL .and. parts(1) /= parts(2), "arrays of datatypes")

  requests(2) = MPI_REQUEST_NULL
  call MPI_Isend(sent, 1, MPI_INTEGER, 0, 4, MPI_COMM_SELF, requests(1))
  call MPI_Irecv(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_SELF, requests(3))
  call MPI_Waitall(3, requests, statuses)
  call check(got == 5 .and. statuses(3)%MPI_TAG == 4 .and. requests(3) == MPI_REQUEST_NULL, "arrays of requests")
  call MPI_Recv(got, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE)

  call MPI_Sizeof(grid, bytes, total)
  call check(bytes == 8, "the size of an element")
  call MPI_Finalize()
end program
