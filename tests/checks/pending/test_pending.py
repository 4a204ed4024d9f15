"""Buffers that operations and windows are still using."""

import pytest
from errmsgs.examples import check_variant, variant

HELPERS = """
  #include <sys/mman.h>

  static int cells[8];
  static double grid[64][64];
  static MPI_Request requests[2];

  static MPI_Win open_window(void) {
    MPI_Win win;
    MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    return win;
  }

  static void cancel_all(void) {
    for (int index = 0; index < 2; index++) MPI_Cancel(&requests[index]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
"""


def case(name, finding, example, definitions="", **fields):
    return variant(name, finding, example, definitions=HELPERS + definitions, **fields)


VARIANTS = [
    case("columns that share an element", "buffer.in-use", example="""
  MPI_Datatype column;
  MPI_Type_vector(32, 1, 64, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);
  MPI_Irecv(&grid[0][5], 1, column, 0, 0, MPI_COMM_SELF, &requests[0]); // and here
- MPI_Irecv(&grid[31][5], 1, column, 0, 0, MPI_COMM_SELF, &requests[1]); // here
+ MPI_Irecv(&grid[31][6], 1, column, 0, 0, MPI_COMM_SELF, &requests[1]);
  MPI_Type_free(&column);
  cancel_all();
"""),
    case("the corner of a halo", "buffer.in-use", example="""
  MPI_Datatype column;
  MPI_Type_create_subarray(2, (int[]){64, 64}, (int[]){64, 1}, (int[]){0, 0}, MPI_ORDER_C, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);
  MPI_Irecv(grid, 1, column, 0, 0, MPI_COMM_SELF, &requests[0]); // and here
- MPI_Irecv(&grid[63][0], 64, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &requests[1]); // here
+ MPI_Irecv(&grid[63][1], 63, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &requests[1]);
  MPI_Type_free(&column);
  cancel_all();
"""),
    case("a persistent request", "buffer.in-use", example="""
  MPI_Recv_init(cells, 2, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[0]); // and here
- MPI_Recv_init(cells + 1, 2, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[1]); // and here
+ MPI_Recv_init(cells + 2, 2, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[1]);
  MPI_Startall(2, requests); // here
  cancel_all();
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
"""),
    case("a collective and a pack", "buffer.in-use", example="""
  int position = 0;
  MPI_Iallreduce(MPI_IN_PLACE, cells, 8, MPI_INT, MPI_SUM, MPI_COMM_WORLD, requests); // and here
+ MPI_Wait(requests, MPI_STATUS_IGNORE);
  MPI_Pack(cells, 1, MPI_INT, grid, sizeof grid, &position, MPI_COMM_WORLD); // here
- MPI_Wait(requests, MPI_STATUS_IGNORE);
"""),
    case("a put of what a get has yet to bring", "buffer.in-use", example="""
  MPI_Win win = open_window();
  MPI_Win_lock_all(0, win);
  MPI_Get(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, win); // and here
+ MPI_Win_flush_local(0, win);
  MPI_Put(&rank, 1, MPI_INT, 0, 1, 1, MPI_INT, win); // here
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
"""),
    case("interleaved buffers of one call", "buffer.overlap", example="""
  MPI_Datatype column;
  MPI_Type_vector(32, 1, 64, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);
- MPI_Sendrecv(grid, 1, column, 0, 0, &grid[9][0], 1, column, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE); // here
+ MPI_Sendrecv(grid, 1, column, 0, 0, &grid[9][1], 1, column, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  MPI_Type_free(&column);
"""),
    case("the middle of a large send", "buffer.modified", ranks=2, example="""
  static double values[1 << 20];
  if (rank == 0) MPI_Isend(values, 1 << 20, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, requests); // here
  else MPI_Irecv(values, 1 << 20, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, requests);
- if (rank == 0) values[123456] = 1;
  MPI_Wait(requests, MPI_STATUS_IGNORE);
"""),
    *(case(f"the last of {size} bytes, and not the next", "buffer.modified", example=f"""
  static char bytes[16];
  MPI_Ibcast(bytes, {size}, MPI_CHAR, 0, MPI_COMM_WORLD, requests); // here
- bytes[{size - 1}] = 1;
+ bytes[{size}] = 1;
  MPI_Wait(requests, MPI_STATUS_IGNORE);
""") for size in (4, 8, 9)),
    case("an element of a column, and not a gap", "buffer.modified", example="""
  MPI_Datatype column;
  MPI_Type_vector(64, 1, 64, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);
  MPI_Ibcast(grid, 1, column, 0, MPI_COMM_WORLD, requests); // here
- grid[40][0] = 1;
+ grid[40][1] = 1;
  MPI_Wait(requests, MPI_STATUS_IGNORE);
  MPI_Type_free(&column);
"""),
    case("a receive buffer before its message", "buffer.modified", example="""
  MPI_Irecv(cells, 8, MPI_INT, 0, 0, MPI_COMM_SELF, requests); // here
- cells[0] = 7;
  MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
  MPI_Wait(requests, MPI_STATUS_IGNORE);
"""),
    case("a receive buffer after its message", "buffer.modified", example="""
  MPI_Irecv(cells, 8, MPI_INT, 0, 0, MPI_COMM_SELF, requests); // here
  MPI_Ssend(&rank, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
+ MPI_Request_get_status(requests[0], &argc, MPI_STATUS_IGNORE);
  cells[0] = 7;
  MPI_Wait(requests, MPI_STATUS_IGNORE);
"""),
    case("the origin of an accumulate", "buffer.modified", example="""
  MPI_Win win = open_window();
  MPI_Win_lock_all(0, win);
  MPI_Raccumulate(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, win, requests); // here
+ MPI_Win_flush(0, win);
  rank = 5;
  MPI_Wait(requests, MPI_STATUS_IGNORE);
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
"""),
    case("a partition that is ready", "buffer.modified", example="""
  int received[8];
  MPI_Psend_init(cells, 2, 4, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_INFO_NULL, &requests[0]); // here
  MPI_Precv_init(received, 1, 8, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_INFO_NULL, &requests[1]);
  MPI_Startall(2, requests);
  MPI_Pready(0, requests[0]);
- cells[3] = 1;
+ cells[4] = 1;
  MPI_Pready(1, requests[0]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
"""),
    case("a send whose request is not freed", "buffer.modified", example="""
  MPI_Isend(cells, 1, MPI_INT, 0, 0, MPI_COMM_SELF, requests); // here
+ MPI_Request_free(requests);
  MPI_Recv(&rank, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  cells[0] = 1;
  MPI_Wait(requests, MPI_STATUS_IGNORE);
"""),
    case("a receive buffer that is unmapped", "buffer.freed-early", example="""
  int *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  MPI_Irecv(page + 9, 1, MPI_INT, 0, 0, MPI_COMM_SELF, requests); // and here
- munmap(page, 4096); // here
  MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
  MPI_Wait(requests, MPI_STATUS_IGNORE);
+ munmap(page, 4096);
"""),
    case("a window's memory that is freed", "buffer.freed-early", example="""
  MPI_Win win;
  void *memory;
  MPI_Alloc_mem(64, MPI_INFO_NULL, &memory);
  MPI_Win_create(memory, 64, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win); // and here
- MPI_Free_mem(memory); // here
  MPI_Win_free(&win);
+ MPI_Free_mem(memory);
"""),
    case("a receive into a frame that has returned", "buffer.out-of-scope", definitions="""
  static void expect(void) {
-   int values[256];
+   static int values[256];
    MPI_Irecv(values, 256, MPI_INT, 0, 0, MPI_COMM_SELF, requests); // here
  }
""", example="""
  static int sent[256];
  expect();
  MPI_Send(sent, 256, MPI_INT, 0, 0, MPI_COMM_SELF);
  MPI_Wait(requests, MPI_STATUS_IGNORE);
"""),
    case("a window in a frame that has returned", "buffer.out-of-scope", definitions="""
  static void make(MPI_Win *win) {
-   int values[4];
+   static int values[4];
    MPI_Win_create(values, sizeof values, 1, MPI_INFO_NULL, MPI_COMM_WORLD, win); // here
  }
""", example="""
  MPI_Win win;
  make(&win);
  MPI_Win_fence(0, win);
  MPI_Win_free(&win);
"""),
]

MANY = """
    enum { kColumns = 100000 };
    static int grid[3][kColumns];
    static MPI_Request requests[kColumns + 1];
    MPI_Datatype column;
    MPI_Type_vector(3, 1, kColumns, MPI_INT, &column);
    MPI_Type_commit(&column);
    for (int index = 0; index < kColumns; index++)
      MPI_Irecv(&grid[0][index], 1, column, 0, index, MPI_COMM_SELF, &requests[index]);
    MPI_Irecv(&grid[2][77777], argc - 1, MPI_INT, 0, kColumns, MPI_COMM_SELF, &requests[kColumns]);
    for (int index = 0; index <= kColumns; index++) MPI_Cancel(&requests[index]);
    MPI_Waitall(kColumns + 1, requests, MPI_STATUSES_IGNORE);
    MPI_Type_free(&column);"""


@pytest.mark.parametrize(("entry", "says"), VARIANTS)
def test_variant(workspace, entry, says):
    check_variant(workspace, entry, says)


def test_one_overlap_is_found_among_100000_interleaved_receives(workspace):
    program = workspace.build_body(MANY)
    workspace.run(program).assert_clean()
    assert workspace.run(program, "overlap").ids == ["buffer.in-use"]


@pytest.mark.parametrize("start, expected", [
    ("MPI_Iexscan(&value, &result, 1, MPI_INT, MPI_SUM", "3"),
    ("MPI_Iallreduce(&value, &result, 1, MPI_INT, MPI_SUM", "6"),
    ("MPI_Iscan(&value, &result, 1, MPI_INT, MPI_SUM", "6"),
])
def test_a_small_collective_whose_input_is_changed_early_computes_with_the_old_one(workspace, start, expected):
    result = workspace.run("-n", 3, workspace.build_body(f"""
        int value = rank + 1, result;
        MPI_Request request;
        if (rank == 2) usleep(20000);
        {start}, MPI_COMM_WORLD, &request);
        value = 100;
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        if (rank == 2) printf("%d", result);"""))
    assert (result.ids, result.stdout) == (["buffer.modified"], expected), result.stderr
