"""Hints that a program breaks, memory that MPI holds, and arguments that must agree."""

import pytest
from errmsgs.examples import check_variant, variant


def with_hint(name, finding, key, value, example, ranks=1):
    return variant(name, finding, ranks=ranks, example=f"""
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, "{key}", "{value}");{example}\
  MPI_Info_free(&info);
""")


VARIANTS = [
    with_hint("a receive of another length", "info.assertion", "mpi_assert_exact_length", "true", """
  int received[2];
  MPI_Request request;
  MPI_Comm_set_info(MPI_COMM_SELF, info);
- MPI_Irecv(received, 2, MPI_INT, 0, 0, MPI_COMM_SELF, &request); // here
+ MPI_Irecv(received, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
  MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
"""),
    with_hint("a lock", "info.assertion", "no_locks", "true", """
  int *memory;
  MPI_Win win;
- MPI_Win_allocate(4, 4, info, MPI_COMM_WORLD, &memory, &win);
+ MPI_Win_allocate(4, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
  MPI_Win_lock_all(0, win); // here
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
"""),
    with_hint("windows of two sizes", "info.assertion", "same_size", "true", ranks=2, example="""
  int *memory;
  MPI_Win win;
- MPI_Win_allocate(4 + 4 * rank, 4, info, MPI_COMM_WORLD, &memory, &win); // here
+ MPI_Win_allocate(4, 4 + 4 * rank, info, MPI_COMM_WORLD, &memory, &win);
  MPI_Win_free(&win);
"""),
    with_hint("hints that one rank sets", "collective.mismatch", "mpi_assert_no_any_tag", "true", ranks=2, example="""
- if (rank == 0) MPI_Comm_set_info(MPI_COMM_WORLD, info); // here
+ MPI_Comm_set_info(MPI_COMM_WORLD, info);
  MPI_Barrier(MPI_COMM_WORLD); // and here
"""),
    with_hint("an alignment", "info.malformed", "mpi_minimum_memory_alignment", "48", """
  void *memory;
+ MPI_Info_set(info, "mpi_minimum_memory_alignment", " 64 ");
  MPI_Alloc_mem(8, info, &memory); // here
  MPI_Free_mem(memory);
"""),
    variant("an attached buffer that is freed", "buffer.freed-early", """
  int size = 1000;
  void *room = malloc(size), *detached;
  MPI_Buffer_attach(room, size); // and here
- free(room); // here
  MPI_Buffer_detach(&detached, &size);
+ free(room);
"""),
    variant("one buffer that is attached twice", "buffer.in-use", """
  static char room[2][1000];
  void *detached;
  int size;
  MPI_Buffer_attach(room[0], 1000); // and here
- MPI_Comm_attach_buffer(MPI_COMM_WORLD, room[0], 1000); // here
+ MPI_Comm_attach_buffer(MPI_COMM_WORLD, room[1], 1000);
  MPI_Comm_detach_buffer(MPI_COMM_WORLD, &detached, &size);
  MPI_Buffer_detach(&detached, &size);
"""),
    variant("the counts of a pending collective", "buffer.modified", """
  int all[1], counts[1] = {1}, displacements[1] = {0};
  MPI_Request request;
  MPI_Iallgatherv(&rank, 1, MPI_INT, all, counts, displacements, MPI_INT, MPI_COMM_WORLD, &request); // here
- counts[0] = 0;
  MPI_Wait(&request, MPI_STATUS_IGNORE); // and here
"""),
    variant("a grid that one rank may reorder", "collective.argument", ranks=2, example="""
  MPI_Comm grid;
- MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){2}, (int[]){0}, rank, &grid); // here
+ MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){2}, (int[]){0}, rank + 1, &grid);
  MPI_Comm_free(&grid);
"""),
    variant("unpacking another type on the same rank", "type.unpacked", """
  char packed[64];
  int position = 0, count = 7;
  float scale;
  MPI_Pack(&count, 1, MPI_INT, packed, 64, &position, MPI_COMM_WORLD); // and here
  position = 0;
- MPI_Unpack(packed, 64, &position, &scale, 1, MPI_FLOAT, MPI_COMM_WORLD); // here
+ MPI_Unpack(packed, 64, &position, &count, 1, MPI_INT, MPI_COMM_WORLD);
"""),
    variant("a packed buffer that the program has not refilled", "type.unpacked", """
  char packed[64];
  int position = 0, count = 7;
  float scale = 1.5f;
  MPI_Pack(&count, 1, MPI_INT, packed, 64, &position, MPI_COMM_WORLD);
+ __builtin_memcpy(packed, &scale, sizeof scale);
  position = 0;
  MPI_Unpack(packed, 64, &position, &scale, 1, MPI_FLOAT, MPI_COMM_WORLD); // here
"""),
]


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_variant(workspace, entry, says):
    check_variant(workspace, entry, says)
