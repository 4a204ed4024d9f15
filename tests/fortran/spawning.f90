program spawning
  use checking
  use mpi
  implicit none
  character(200) :: programs(2), arguments(2, 3), word
  integer :: parent, children, ierr, lengths(2), length

  call MPI_Init(ierr)
  call MPI_Comm_get_parent(parent, ierr)
  if (parent == MPI_COMM_NULL) then
    call get_command_argument(0, word)
    programs = ' ' // trim(word)
    arguments = ''
    arguments(1, 1:2) = [character(200) :: ' two words ', 'a']
    call MPI_Comm_spawn_multiple(2, programs, arguments, [1, 1], [MPI_INFO_NULL, MPI_INFO_NULL], 0, MPI_COMM_WORLD, &
                                 children, MPI_ERRCODES_IGNORE, ierr)
    call hear_children([209, 0])
    call MPI_Comm_spawn(programs(1), MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, children, lengths, ierr)
    call hear_children([0, 0])
  else
    call get_command_argument(1, word, length)
    length = length + 100 * command_argument_count()
    call MPI_Gather(length, 1, MPI_INTEGER, lengths, 1, MPI_INTEGER, 0, parent, ierr)
    call MPI_Comm_disconnect(parent, ierr)
  end if
  call MPI_Finalize(ierr)

contains
  subroutine hear_children(expected)
    integer, intent(in) :: expected(2)
    integer :: rank
    call MPI_Comm_rank(children, rank, ierr)
    call MPI_Gather(length, 1, MPI_INTEGER, lengths, 1, MPI_INTEGER, merge(MPI_ROOT, MPI_PROC_NULL, rank == 0), &
                    children, ierr)
    if (rank == 0) call check(all(lengths == expected), 'the arguments')
    call MPI_Comm_disconnect(children, ierr)
  end subroutine
end program
