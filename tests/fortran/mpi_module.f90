module callbacks
  use mpi
  implicit none
  integer :: last_class = 0
contains
  subroutine note_error(comm, code)
    integer :: comm, code, ierr
    call MPI_Error_class(code, last_class, ierr)
  end subroutine

  subroutine concatenate_digits(left, right, length, datatype)
    integer :: length, datatype, left(length), right(length)
    right = 10 * left + right
  end subroutine

  subroutine query(state, status, ierr)
    integer(MPI_ADDRESS_KIND) :: state
    integer :: status(MPI_STATUS_SIZE), ierr
    call MPI_Status_set_elements(status, MPI_INTEGER, int(state), ierr)
    call MPI_Status_set_cancelled(status, .false., ierr)
  end subroutine

  subroutine forget(state, ierr)
    integer(MPI_ADDRESS_KIND) :: state
    integer :: ierr
    state = 0
    ierr = MPI_SUCCESS
  end subroutine

  subroutine cancel(state, is_complete, ierr)
    integer(MPI_ADDRESS_KIND) :: state
    logical :: is_complete
    integer :: ierr
    ierr = MPI_SUCCESS
  end subroutine
end module

program with_mpi_module
  use, intrinsic :: iso_c_binding
  use callbacks
  use checking
  implicit none
  integer :: rank, ierr

  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  call indices_count_from_one()
  call strings_are_padded()
  call logicals_and_weights()
  call arrays_of_datatypes()
  call callbacks_are_called()
  call memory_and_bottom()
  call MPI_Finalize(ierr)

contains
  subroutine indices_count_from_one()
    integer :: requests(3), statuses(MPI_STATUS_SIZE, 3), indices(3), which, count
    integer, volatile :: got(2)
    requests = MPI_REQUEST_NULL
    call MPI_Irecv(got(1), 1, MPI_INTEGER, 0, 1, MPI_COMM_SELF, requests(2), ierr)
    call MPI_Irecv(got(2), 1, MPI_INTEGER, 0, 2, MPI_COMM_SELF, requests(3), ierr)
    call MPI_Send(20, 1, MPI_INTEGER, 0, 2, MPI_COMM_SELF, ierr)
    call MPI_Waitany(3, requests, which, MPI_STATUS_IGNORE, ierr)
    call check(which == 3 .and. requests(3) == MPI_REQUEST_NULL, 'the index of any')
    call MPI_Send(10, 1, MPI_INTEGER, 0, 1, MPI_COMM_SELF, ierr)
    call MPI_Waitsome(3, requests, count, indices, statuses, ierr)
    call check(count == 1 .and. indices(1) == 2 .and. statuses(MPI_TAG, 1) == 1, 'the indices of some')
    call MPI_Waitany(3, requests, which, MPI_STATUS_IGNORE, ierr)
    call check(which == MPI_UNDEFINED .and. all(got == [10, 20]), 'no index')
    call MPI_Waitall(3, requests, MPI_STATUSES_IGNORE, ierr)
  end subroutine

  subroutine strings_are_padded()
    character(MPI_MAX_OBJECT_NAME) :: name
    character(8) :: text
    integer :: info, length
    logical :: found
    call MPI_Comm_set_name(MPI_COMM_SELF, ' alone  ', ierr)
    name = repeat('x', len(name))
    call MPI_Comm_get_name(MPI_COMM_SELF, name, length, ierr)
    call check(name == ' alone' .and. length == 6, 'the name')

    call MPI_Info_create(info, ierr)
    call MPI_Info_set(info, ' key ', '  value ', ierr)
    length = 3
    call MPI_Info_get_string(info, 'key', length, text, found, ierr)
    call check(found .and. text == 'val' .and. length == 5, 'a cut value')
    call MPI_Info_get(info, 'other', 8, text, found, ierr)
    call check(.not. found .and. text == 'val', 'a missing value')
    call MPI_Info_free(info, ierr)
  end subroutine

  subroutine logicals_and_weights()
    integer :: grid, graph, sizes(2), place(2), inward, outward
    logical :: periods(2), is_weighted
    call MPI_Cart_create(MPI_COMM_SELF, 2, [1, 1], [.false., .true.], .false., grid, ierr)
    call MPI_Cart_get(grid, 2, sizes, periods, place, ierr)
    call check(all(periods .eqv. [.false., .true.]), 'the periods')
    call MPI_Dist_graph_create_adjacent(grid, 1, [0], MPI_UNWEIGHTED, 1, [0], MPI_UNWEIGHTED, MPI_INFO_NULL, .false., &
                                        graph, ierr)
    call MPI_Dist_graph_neighbors_count(graph, inward, outward, is_weighted, ierr)
    call check(.not. is_weighted, 'no weights')
    call MPI_Comm_free(graph, ierr)
    call MPI_Comm_free(grid, ierr)
  end subroutine

  subroutine arrays_of_datatypes()
    integer :: record, integers(3), parts(2)
    integer(MPI_ADDRESS_KIND) :: places(2)
    places = [0, 8]
    call MPI_Type_create_struct(2, [1, 1], places, [MPI_INTEGER, MPI_REAL], record, ierr)
    call MPI_Type_get_contents(record, 3, 2, 2, integers, places, parts, ierr)
    call check(all(parts == [MPI_INTEGER, MPI_REAL]), 'the parts')
    call MPI_Type_free(record, ierr)
  end subroutine

  subroutine callbacks_are_called()
    integer :: handler, op, digits, request, status(MPI_STATUS_SIZE), count
    integer(MPI_ADDRESS_KIND), volatile :: state
    call MPI_Comm_create_errhandler(note_error, handler, ierr)
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler, ierr)
    call MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_TAG, ierr)
    call check(last_class == MPI_ERR_TAG, 'the handler')
    call MPI_Errhandler_free(handler, ierr)

    call MPI_Op_create(concatenate_digits, .false., op, ierr)
    call MPI_Allreduce(rank + 1, digits, 1, MPI_INTEGER, op, MPI_COMM_WORLD, ierr)
    call check(digits == 12, 'the operation')
    call MPI_Op_free(op, ierr)

    state = 6
    call MPI_Grequest_start(query, forget, cancel, state, request, ierr)
    call MPI_Grequest_complete(request, ierr)
    call MPI_Wait(request, status, ierr)
    call MPI_Get_count(status, MPI_INTEGER, count, ierr)
    call check(count == 6 .and. state == 0, 'the generalized request')
  end subroutine

  subroutine memory_and_bottom()
    type(c_ptr) :: memory
    integer, pointer :: cells(:)
    integer :: absolute
    integer(MPI_ADDRESS_KIND) :: address(1)
    call MPI_Alloc_mem(8_MPI_ADDRESS_KIND, MPI_INFO_NULL, memory, ierr)
    call c_f_pointer(memory, cells, [2])
    cells = rank
    call MPI_Get_address(cells, address(1), ierr)
    call MPI_Type_create_hindexed(1, [2], address, MPI_INTEGER, absolute, ierr)
    call MPI_Type_commit(absolute, ierr)
    call MPI_Bcast(MPI_BOTTOM, 1, absolute, 1, MPI_COMM_WORLD, ierr)
    call MPI_F_sync_reg(cells)
    call check(all(cells == 1), 'the data from the bottom')
    call MPI_Type_free(absolute, ierr)
    call MPI_Free_mem(cells, ierr)
  end subroutine
end program
