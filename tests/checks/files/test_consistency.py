"""Conflicting accesses to files, in each form of access."""

import pytest
from errmsgs.examples import check_variant, variant


def in_file(name, finding, accesses, says=(), opened_on="MPI_COMM_WORLD"):
    example = f"""
  MPI_File file;
  int own[4] = {{rank + 1, rank + 1, rank + 1, rank + 1}};
  MPI_File_open({opened_on}, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);{accesses}\
  MPI_File_close(&file);
"""
    return variant(name, finding, example, ranks=2, says=says)


VARIANTS = [
    in_file("interleaved views that collide", "file.race", says=['bytes 8 to 11 of the file "data"'], accesses="""
  MPI_Datatype tile;
  MPI_Type_create_resized(MPI_INT, 0, 8, &tile);
  MPI_Type_commit(&tile);
- MPI_File_set_view(file, rank * 8, MPI_INT, tile, "native", MPI_INFO_NULL);
+ MPI_File_set_view(file, rank * 4, MPI_INT, tile, "native", MPI_INFO_NULL);
  MPI_File_write_all(file, own, 4, MPI_INT, MPI_STATUS_IGNORE); // here
  MPI_Type_free(&tile);
"""),
    in_file("individual pointers for the shared one", "file.race", """
- MPI_File_write(file, own, 4, MPI_INT, MPI_STATUS_IGNORE); // here
+ MPI_File_write_shared(file, own, 4, MPI_INT, MPI_STATUS_IGNORE);
"""),
    in_file("a header where the shared pointer writes", "file.unsynced", """
+ MPI_File_seek_shared(file, sizeof own, MPI_SEEK_SET);
  if (rank == 0) MPI_File_write_at(file, 0, own, 4, MPI_INT, MPI_STATUS_IGNORE); // here
  if (rank == 1) MPI_File_write_shared(file, own, 4, MPI_INT, MPI_STATUS_IGNORE); // and here
"""),
    in_file("split accesses", "file.race", """
- MPI_File_write_at_all_begin(file, rank * 12, own, 4, MPI_INT); // here
+ MPI_File_write_at_all_begin(file, rank * 16, own, 4, MPI_INT);
  MPI_File_write_at_all_end(file, own, MPI_STATUS_IGNORE);
"""),
    in_file("a read of what a pending write covers", "file.race", """
  MPI_Request request;
  int back[4];
  MPI_File_iwrite_at(file, rank * 16, own, 4, MPI_INT, &request); // here
+ MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_File_read_at(file, rank * 16, back, 4, MPI_INT, MPI_STATUS_IGNORE); // and here
  MPI_Wait(&request, MPI_STATUS_IGNORE);
"""),
    in_file("overlapping writes without atomic mode", "file.race", """
+ MPI_File_set_atomicity(file, 1);
  MPI_File_write_at(file, 0, own, 4, MPI_INT, MPI_STATUS_IGNORE); // here
"""),
    in_file("separate opens, which atomic mode does not cover", "file.race", opened_on="MPI_COMM_SELF", accesses="""
  MPI_File_set_atomicity(file, 1);
- MPI_File_write_at(file, 0, own, 4, MPI_INT, MPI_STATUS_IGNORE); // here
+ MPI_File_write_at(file, rank * 16, own, 4, MPI_INT, MPI_STATUS_IGNORE);
"""),
    in_file("a barrier without syncs", "file.unsynced", """
  if (rank == 0) MPI_File_write_at(file, 0, own, 4, MPI_INT, MPI_STATUS_IGNORE); // here
+ MPI_File_close(&file);
  MPI_Barrier(MPI_COMM_WORLD);
+ MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
  if (rank == 1) MPI_File_read_at(file, 4, own, 1, MPI_INT, MPI_STATUS_IGNORE); // and here
"""),
    in_file("one collision among many writes", "file.same-data", says=["bytes 80000 to 80003"], accesses="""
  for (int index = 0; index < 20000; index++) {
    MPI_Offset offset = 8 * index + 4 * rank;
-   if (index == 10000) offset = 8 * index;
    MPI_File_write_at(file, offset, own, 1, MPI_INT, MPI_STATUS_IGNORE); // here
  }
"""),
    variant("a file that is opened before the writer has closed it", "file.unsynced", ranks=2, example="""
  MPI_File file;
  int mode = MPI_MODE_CREATE | MPI_MODE_RDWR;
- if (rank == 1) MPI_File_open(MPI_COMM_SELF, "./data", mode, MPI_INFO_NULL, &file);
  if (rank == 0) {
    MPI_File_open(MPI_COMM_SELF, "data", mode, MPI_INFO_NULL, &file);
    MPI_File_write(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE); // here
    MPI_File_close(&file);
    MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
  } else {
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
+   MPI_File_open(MPI_COMM_SELF, "./data", mode, MPI_INFO_NULL, &file);
    MPI_File_read(file, &mode, 1, MPI_INT, MPI_STATUS_IGNORE); // and here
    MPI_File_close(&file);
  }
"""),
]


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_variant(workspace, entry, says):
    check_variant(workspace, entry, says)


def test_scattered_writes_are_each_compared_with_only_their_neighbours(workspace):
    """Comparing all pairs would take many minutes."""
    program = workspace.build_body("""
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  for (long index = 0; index < 1 << 17; index++) {
    long place = index * (index + 1) / 2 % (1 << 17);
    MPI_File_write_at(file, 8 * (2 * place + rank), &index, 1, MPI_LONG, MPI_STATUS_IGNORE);
  }
  MPI_File_close(&file);""")
    workspace.run("-n", 2, program).assert_clean()
