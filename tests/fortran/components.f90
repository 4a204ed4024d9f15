program components
  use checking
  use mpi_f08
  implicit none
  type particle
    double precision :: mass
    character(3) :: label
    integer :: cell
  end type
  type(particle), asynchronous :: particles(4)
  character(5), asynchronous :: words(2)
  type(MPI_Request) :: requests(3)
  integer :: grid(4, 4)

  call MPI_Init()
  particles = particle(0, 'abc', 0)
  words = '.....'
  call MPI_Irecv(particles%mass, 4, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_SELF, requests(1))
  call MPI_Irecv(particles(4:1:-2)%cell, 2, MPI_INTEGER, 0, 1, MPI_COMM_SELF, requests(2))
  call MPI_Irecv(words(:)(2:3), 4, MPI_CHARACTER, 0, 2, MPI_COMM_SELF, requests(3))
  call MPI_Send([1d0, 2d0, 3d0, 4d0], 4, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_SELF)
  call MPI_Send([7, 8], 2, MPI_INTEGER, 0, 1, MPI_COMM_SELF)
  call MPI_Send('wxyz', 4, MPI_CHARACTER, 0, 2, MPI_COMM_SELF)
  call MPI_Waitall(3, requests, MPI_STATUSES_IGNORE)
  call check(all(nint(particles%mass) == [1, 2, 3, 4]) .and. all(particles%cell == [0, 8, 0, 7]), 'the components')
  call check(all(particles%label == 'abc') .and. all(words == ['.wx..', '.yz..']), 'the characters')
  grid = 0
  call share(grid)
  call MPI_Finalize()

contains
  subroutine share(of_any_length)
    integer :: of_any_length(1)
    call MPI_Bcast(of_any_length, 16, MPI_INTEGER, 0, MPI_COMM_WORLD)
  end subroutine
end program
