! mpif.h in fixed form, with the functions of MPI-1.
      program legacy
      use checking
      implicit none
      include 'mpif.h'
      integer ierr, rank, size, total, keyval, copy, value, extent
      integer pair, status(MPI_STATUS_SIZE), count
      double precision mean, cells(4)
      logical found
      external negate

      call MPI_INIT(ierr)
      call MPI_COMM_RANK(MPI_COMM_WORLD, rank, ierr)
      call MPI_COMM_SIZE(MPI_COMM_WORLD, size, ierr)
      total = rank + 1
      mean = 2
      call MPI_ALLREDUCE(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM,
     &                   MPI_COMM_WORLD, ierr)
      call MPI_ALLREDUCE(MPI_IN_PLACE, mean, 1, MPI_DOUBLE_PRECISION,
     &                   MPI_SUM, MPI_COMM_WORLD, ierr)
      call check(total .eq. size * (size + 1) / 2, 'the sum')
      call check(nint(mean) .eq. 2 * size, 'the other sum')
      call check(MPI_WTIME() .gt. 0, 'the time')

      call MPI_ATTR_GET(MPI_COMM_WORLD, MPI_TAG_UB, value, found, ierr)
      call check(found .and. value .ge. 32767, 'the largest tag')
      call MPI_KEYVAL_CREATE(negate, MPI_NULL_DELETE_FN, keyval, 3,
     &                       ierr)
      call MPI_ATTR_PUT(MPI_COMM_WORLD, keyval, 14, ierr)
      call MPI_COMM_DUP(MPI_COMM_WORLD, copy, ierr)
      call MPI_ATTR_GET(copy, keyval, value, found, ierr)
      call check(found .and. value .eq. -42, 'the copied attribute')
      call MPI_COMM_FREE(copy, ierr)
      call MPI_ATTR_DELETE(MPI_COMM_WORLD, keyval, ierr)
      call MPI_KEYVAL_FREE(keyval, ierr)

      call MPI_TYPE_STRUCT(2, (/1, 1/), (/0, 16/),
     &                     (/MPI_DOUBLE_PRECISION, MPI_UB/), pair, ierr)
      call MPI_TYPE_EXTENT(pair, extent, ierr)
      call check(extent .eq. 16, 'the extent')
      call MPI_TYPE_COMMIT(pair, ierr)
      cells = (/1, 2, 3, 4/)
      call MPI_SENDRECV_REPLACE(cells, 2, pair, 0, 5, MPI_ANY_SOURCE,
     &                          MPI_ANY_TAG, MPI_COMM_SELF, status, ierr
     &                          )
      call MPI_GET_COUNT(status, pair, count, ierr)
      call check(count .eq. 2 .and. status(MPI_TAG) .eq. 5, 'status')
      call MPI_TYPE_FREE(pair, ierr)
      call MPI_FINALIZE(ierr)
      end

      subroutine negate(comm, keyval, state, old, new, copied, ierr)
      integer comm, keyval, state, old, new, ierr
      logical copied
      new = -state * old
      copied = .true.
      ierr = 0
      end
