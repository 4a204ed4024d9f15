"""Further forms of the findings that need --pedantic."""

import pytest
from conftest import without_sanitizers
from errmsgs.examples import check_variant, variant

OPEN_FILE = """
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);"""
PACKING = """
  char packed[64];
  int position = 0, pair[2] = {3, 4};"""

VARIANTS = [
    variant("the buffer of a persistent collective", "buffer.freed-before-request", example="""
  MPI_Request request;
  int *values = calloc(4, sizeof *values);
  MPI_Bcast_init(values, 4, MPI_INT, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request); // and here
  MPI_Start(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
- free(values); // here
  MPI_Request_free(&request);
+ free(values);
"""),
    variant("rows that are allocated one by one", "buffer.several-variables", example="""
- int *first = calloc(4, sizeof(int)), *second = calloc(4, sizeof(int));
+ int *first = calloc(8, sizeof(int)), *second = first + 4;
  MPI_Datatype rows;
  MPI_Type_create_hindexed_block(2, 4, (MPI_Aint[]){0, (char *)second - (char *)first}, MPI_INT, &rows);
  MPI_Type_commit(&rows);
  MPI_Bcast(first, 1, rows, 0, MPI_COMM_WORLD); // here
  MPI_Type_free(&rows);
"""),
    variant("a scattered datatype that overlaps itself", "buffer.scattered-twice", example="""
  int all[4] = {0}, own[4];
  MPI_Datatype pairs;
- MPI_Type_vector(2, 2, 1, MPI_INT, &pairs);
+ MPI_Type_vector(2, 2, 2, MPI_INT, &pairs);
  MPI_Type_commit(&pairs);
  MPI_Scatter(all, 1, pairs, own, 4, MPI_INT, 0, MPI_COMM_WORLD); // here
  MPI_Type_free(&pairs);
"""),
    variant("a sum beyond the end of a block", "argument.other-object", marks=without_sanitizers, example="""
  MPI_Aint start;
  char *block = calloc(16, 1); // and here
  MPI_Get_address(block, &start);
- start = MPI_Aint_add(start, 17); // here
+ start = MPI_Aint_add(start, 16);
  free(block);
"""),
    variant("a scalar for an array of requests", "argument.scalar", says=["array_of_requests"], example="""
  program example
    implicit none
    include 'mpif.h'
-   integer :: request
+   integer :: request(1)
    integer :: comm, ierror
    call MPI_Init(ierror)
    call MPI_Comm_dup(MPI_COMM_WORLD, comm, ierror)
    request = MPI_REQUEST_NULL
    call MPI_Waitall(1, request, MPI_STATUSES_IGNORE, ierror) ! here
    call MPI_Comm_free(comm, ierror)
    call MPI_Finalize(ierror)
  end program
"""),
    variant("a receive that is freed without being cancelled", "request.receive-freed", example="""
  static int value;
  MPI_Request request;
  MPI_Recv_init(&value, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, &request);
  MPI_Start(&request);
+ MPI_Cancel(&request);
  MPI_Request_free(&request); // here
- MPI_Send(&rank, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
"""),
    variant("packing after a header", "type.packing-sequence", says=["begins at position 4"], example=PACKING + """
- position = 4;
  MPI_Pack(pair, 2, MPI_INT, packed, 64, &position, MPI_COMM_WORLD); // here
"""),
    variant("unpacking with a shrinking size", "type.packing-sequence", says=["the size 60"], example=PACKING + """
  MPI_Pack(pair, 2, MPI_INT, packed, 64, &position, MPI_COMM_WORLD);
  position = 0;
  MPI_Unpack(packed, 64, &position, &pair[0], 1, MPI_INT, MPI_COMM_WORLD); // and here
- MPI_Unpack(packed, 64 - position, &position, &pair[1], 1, MPI_INT, MPI_COMM_WORLD); // here
+ MPI_Unpack(packed, 64, &position, &pair[1], 1, MPI_INT, MPI_COMM_WORLD);
"""),
    variant("two positions in one buffer", "type.packing-sequence", says=["preceded by"], example=PACKING + """
  int other = 0;
  MPI_Pack(pair, 2, MPI_INT, packed, 64, &position, MPI_COMM_WORLD);
  position = 0;
+ MPI_Unpack(packed, 64, &position, pair, 1, MPI_INT, MPI_COMM_WORLD);
- position = 4;
  MPI_Unpack(packed, 64, &other, pair, 2, MPI_INT, MPI_COMM_WORLD); // and here
  MPI_Unpack(packed, 64, &position, pair, 1, MPI_INT, MPI_COMM_WORLD); // here
"""),
    variant("two units as one", "type.packing-unit", says=["into the next"], example=PACKING + """
  MPI_Pack(&pair[0], 1, MPI_INT, packed, 4, &position, MPI_COMM_WORLD);
  position = 0;
  MPI_Pack(&pair[1], 1, MPI_INT, packed + 4, 4, &position, MPI_COMM_WORLD); // and here
  position = 0;
  MPI_Unpack(packed, 8, &position, &pair[0], 1, MPI_INT, MPI_COMM_WORLD);
- MPI_Unpack(packed, 8, &position, &pair[1], 1, MPI_INT, MPI_COMM_WORLD); // here
+ MPI_Unpack(packed + 4, 4, (int[]){0}, &pair[1], 1, MPI_INT, MPI_COMM_WORLD);
"""),
    variant("gathered units where a longer one lay", "type.packing-unit", ranks=2, example=PACKING + """
  char own[4];
  MPI_Pack(pair, 2, MPI_INT, packed, 64, &position, MPI_COMM_WORLD);
  MPI_Pack(&argc, 1, MPI_INT, own, 4, (int[]){0}, MPI_COMM_WORLD);
+ MPI_Allgather(own, 4, MPI_PACKED, packed, 4, MPI_PACKED, MPI_COMM_WORLD);
  MPI_Unpack(packed + 4, 4, (int[]){0}, pair, 1, MPI_INT, MPI_COMM_WORLD); // here
"""),
    variant("unpacking with another communicator than the message's", "type.packed-comm", ranks=2, example=PACKING + """
  if (rank == 0) MPI_Send(pair, 2, MPI_INT, 1, 0, MPI_COMM_WORLD); // and here
  if (rank == 1) MPI_Recv(packed, 64, MPI_PACKED, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
- if (rank == 1) MPI_Unpack(packed, 64, &position, pair, 2, MPI_INT, MPI_COMM_SELF); // here
+ if (rank == 1) MPI_Unpack(packed, 64, &position, pair, 2, MPI_INT, MPI_COMM_WORLD);
"""),
    variant("communicators that are freed in two orders", "deadlock.synchronizing", ranks=2, options=["--pedantic"],
            example="""
  MPI_Comm comms[2];
  for (int each = 0; each < 2; each++) MPI_Comm_dup(MPI_COMM_WORLD, &comms[each]);
- for (int each = 0; each < 2; each++) MPI_Comm_free(&comms[each ^ rank]); // here
+ for (int each = 0; each < 2; each++) MPI_Comm_free(&comms[each]);
"""),
    variant("OpenMP's threads", "thread.single", flags=["-fopenmp"], example="""
  int main(int argc, char **argv) {
-   MPI_Init(&argc, &argv); // here
+   MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, (int[1]){0});
    #pragma omp parallel num_threads(2) reduction(+ : argc)
    argc++;
    return MPI_Finalize();
  }
"""),
    variant("locking all, where another window has the memory", "window.locked-memory", ranks=2, example="""
  MPI_Win shared, window;
  int *cells;
  MPI_Win_allocate_shared(4, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &shared);
- if (rank == 1) cells = &argc;
  MPI_Win_create(cells, 4, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_lock_all(0, window); // here
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
  MPI_Win_free(&shared);
"""),
    variant("a write of a pending send's buffer", "file.buffer-shared", example=OPEN_FILE + """
  MPI_Request requests[2];
  MPI_Isend(&rank, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[0]); // and here
- MPI_File_iwrite(file, &rank, 1, MPI_INT, &requests[1]); // here
+ MPI_File_write(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE), requests[1] = MPI_REQUEST_NULL;
  MPI_Recv(&argc, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_File_close(&file);
"""),
    variant("a load during a split write", "file.buffer-shared", flags=["-fsanitize=mpi"], marks=without_sanitizers,
            says=["a load reads"], example=OPEN_FILE + """
  static int cells[4];
  MPI_File_write_all_begin(file, cells, 4, MPI_INT); // and here
- argc = cells[1]; // here
  MPI_File_write_all_end(file, cells, MPI_STATUS_IGNORE);
+ argc = cells[1];
  MPI_File_close(&file);
"""),
    variant("deleting another rank's open file", "file.deleted-while-open", ranks=2, example="""
  MPI_File file;
  if (rank == 0) MPI_File_open(MPI_COMM_SELF, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
- MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) MPI_File_close(&file);
+ MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) MPI_File_delete("data", MPI_INFO_NULL); // here
"""),
    variant("separate opens without syncs", "file.separate-opens", ranks=2, example="""
  MPI_File file;
  MPI_File_open(MPI_COMM_SELF, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  if (rank == 0) MPI_File_write_at(file, 8, &rank, 1, MPI_INT, MPI_STATUS_IGNORE); // here
+ MPI_File_sync(file);
  MPI_Barrier(MPI_COMM_WORLD);
+ MPI_File_sync(file);
  if (rank == 1) MPI_File_read_at(file, 0, &argc, 1, MPI_INT, MPI_STATUS_IGNORE); // and here
  MPI_File_close(&file);
"""),
]


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_variant(workspace, entry, says):
    check_variant(workspace, entry, says)
