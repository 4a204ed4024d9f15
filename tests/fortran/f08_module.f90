module operations
  use, intrinsic :: iso_c_binding
  use mpi_f08
  implicit none
contains
  subroutine subtract(left_address, right_address, length, datatype)
    type(c_ptr), value :: left_address, right_address
    integer :: length
    type(MPI_Datatype) :: datatype
    integer, pointer :: left(:), right(:)
    if (datatype /= MPI_INTEGER) error stop 2
    call c_f_pointer(left_address, left, [length])
    call c_f_pointer(right_address, right, [length])
    right = left - right
  end subroutine
end module

program with_f08_module
  use checking
  use operations
  implicit none
  integer :: rank, other, grid(4, 6), position
  integer, asynchronous :: cells(4, 6)

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  other = 1 - rank
  grid = reshape([(position, position = 1, 24)], [4, 6])
  call sections_in_messages()
  call sections_in_reductions()
  call sections_in_parts()
  call sections_in_windows_and_files()
  call sections_in_packing()
  call attributes_and_sizes()
  call MPI_Finalize()

contains
  subroutine sections_in_messages()
    type(MPI_Request) :: requests(2)
    type(MPI_Status) :: statuses(2)
    type(MPI_Datatype) :: every_other
    integer(MPI_COUNT_KIND) :: count
    integer :: round
    call MPI_Type_vector(3, 1, 2, MPI_INTEGER, every_other)
    call MPI_Type_commit(every_other)
    cells = 0
    call MPI_Recv_init(cells(1:3:2, 6:1:-1), 12, MPI_INTEGER, other, 0, MPI_COMM_WORLD, requests(1))
    call MPI_Send_init(cells(2, :), 1, every_other, other, 0, MPI_COMM_WORLD, requests(2))
    do round = 1, 2
      cells(2, :) = round * grid(2, :)
      call MPI_Startall(2, requests)
      call MPI_Waitall(2, requests, statuses)
      call check(all([cells(1, 6), cells(3, 6), cells(1, 5), cells(3, 5)] == round * [2, 10, 18, 0]), 'the section')
    end do
    call MPI_Get_count(statuses(1), MPI_INTEGER, count)
    call check(count == 3 .and. statuses(1)%MPI_SOURCE == other, 'the status')
    call MPI_Request_free(requests(1))
    call MPI_Request_free(requests(2))
    call check(all(requests == MPI_REQUEST_NULL), 'null requests')
    call MPI_Type_free(every_other)
  end subroutine

  subroutine sections_in_reductions()
    type(MPI_Request) :: request
    type(MPI_Op) :: op
    integer, asynchronous :: long(2, 1000)
    integer :: best(2), share(3)
    long = 1
    call MPI_Iallreduce(MPI_IN_PLACE, long(1, :), 1000, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, request)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call check(all(long(1, :) == 2) .and. all(long(2, :) == 1), 'the long sum')

    cells = grid * (rank + 1)
    call MPI_Allreduce(cells(1, 1:2), best, 1, MPI_2INTEGER, MPI_MAXLOC, MPI_COMM_WORLD)
    call check(all(best == [2, 10]), 'the parted pair')
    call MPI_Reduce_scatter_block(cells(1, :), share, 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call check(all(share == 3 * grid(1, 3 * rank + 1:3 * rank + 3)), 'the share')
    call MPI_Op_create(subtract, .false., op)
    call MPI_Allreduce(cells(1, :), cells(4, :), 6, MPI_INTEGER, op, MPI_COMM_WORLD)
    call check(all(cells(4, :) == -grid(1, :)), 'the difference')
    call MPI_Op_free(op)
  end subroutine

  subroutine sections_in_parts()
    type(MPI_Request) :: request
    integer :: counts(2) = [2, 3], starts(2) = [4, 0]
    cells = 0
    call MPI_Iallgatherv(grid(rank + 1, :), 2 + rank, MPI_INTEGER, cells(3, :), counts, starts, MPI_INTEGER, &
                         MPI_COMM_WORLD, request)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call check(all(cells(3, :) == [2, 6, 10, 0, 1, 5]) .and. sum(cells) == 24, 'the parts')
  end subroutine

  subroutine sections_in_windows_and_files()
    type(MPI_Win) :: win
    type(MPI_File) :: file
    cells = 0
    call MPI_Win_create(grid, 96_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, win)
    call MPI_Win_fence(0, win)
    call MPI_Get(cells(2, :), 6, MPI_INTEGER, other, 1_MPI_ADDRESS_KIND, 6, MPI_INTEGER, win)
    call MPI_Win_fence(0, win)
    call MPI_Win_free(win)
    call check(all(cells(2, :) == [2, 3, 4, 5, 6, 7]), 'what was got')

    call MPI_File_open(MPI_COMM_SELF, 'part' // achar(48 + rank) // '  ', &
                       MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, file)
    call MPI_File_set_view(file, 0_MPI_OFFSET_KIND, MPI_INTEGER, MPI_INTEGER, 'external32', MPI_INFO_NULL)
    call MPI_File_write(file, grid(1, :), 6, MPI_INTEGER, MPI_STATUS_IGNORE)
    call MPI_File_read_at(file, 0_MPI_OFFSET_KIND, cells(4, :), 6, MPI_INTEGER, MPI_STATUS_IGNORE)
    call MPI_File_close(file)
    call check(all(cells(4, :) == grid(1, :)), 'what was read')
  end subroutine

  subroutine sections_in_packing()
    character :: packed(2, 24)
    integer :: row(6)
    position = 0
    call MPI_Pack(grid(3, :), 6, MPI_INTEGER, packed(1, :), 24, position, MPI_COMM_WORLD)
    position = 0
    call MPI_Unpack(packed(1, :), 24, position, row, 6, MPI_INTEGER, MPI_COMM_WORLD)
    call check(all(row == grid(3, :)), 'what was packed')
  end subroutine

  subroutine attributes_and_sizes()
    type(MPI_Comm) :: copy
    integer :: keyval, ierror
    integer(MPI_ADDRESS_KIND) :: value
    logical :: found
    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, keyval, 0_MPI_ADDRESS_KIND)
    call MPI_Comm_set_attr(MPI_COMM_SELF, keyval, 2_MPI_ADDRESS_KIND**40)
    call MPI_Comm_dup(MPI_COMM_SELF, copy)
    ierror = -1
    call MPI_Comm_get_attr(copy, keyval, value, found, ierror)
    call check(found .and. value == 2_MPI_ADDRESS_KIND**40 .and. ierror == MPI_SUCCESS, 'the attribute')
    call MPI_Comm_free(copy)
    call MPI_Comm_free_keyval(keyval)
    call MPI_Sizeof(1.0d0, position, ierror)
    call check(position == 8, 'the size')
  end subroutine
end program
