"""Mistakes with threads, foreign handles, file formats and Fortran's types that the catalogue has no example of."""

import pytest
from errmsgs.examples import check_variant, variant

THREADS = """
  #include <pthread.h>
  #include <unistd.h>
  static pthread_t thread;
  static int value;"""
OPEN_FILE = """
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);"""
PACKED_BROADCAST = """
  static char packed[%d];
  int position = 0, number = 7;
  float real = 1;
  if (rank == 0) MPI_Pack(&number, 1, MPI_INT, packed, sizeof packed, &position, MPI_COMM_WORLD);
  MPI_Bcast(packed, sizeof packed, MPI_PACKED, 0, MPI_COMM_WORLD); // and here
  position = 0;
- if (rank == 2) MPI_Unpack(packed, sizeof packed, &position, &real, 1, MPI_FLOAT, MPI_COMM_WORLD); // here
+ if (rank == 2) MPI_Unpack(packed, sizeof packed, &position, &number, 1, MPI_INT, MPI_COMM_WORLD);
+ if (number != 7) return 1;
"""
# The buffer holds an int for the first start and a float for the second.
REPACKED = """
  static char packed[4], received[4], attached[1000];
  int number = 7, size;
  float real = 1;
  void *detached;
  MPI_Request request;
  MPI_Buffer_attach(attached, sizeof attached);
  %s(packed, 4, MPI_PACKED, 0, 0, MPI_COMM_SELF, &request);
  for (int round = 0; round < 3; round++) {
    int position = 0;
    if (round == 0) MPI_Pack(&number, 1, MPI_INT, packed, 4, &position, MPI_COMM_SELF);
    if (round == 1) MPI_Pack(&real, 1, MPI_FLOAT, packed, 4, &position, MPI_COMM_SELF);
    MPI_Start(&request);
    MPI_Recv(received, 4, round < 2 ? MPI_PACKED : MPI_BYTE, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    position = 0;
-   if (round < 2) MPI_Unpack(received, 4, &position, &number, 1, MPI_INT, MPI_COMM_SELF); // here
+   if (round == 0) MPI_Unpack(received, 4, &position, &number, 1, MPI_INT, MPI_COMM_SELF);
+   if (round == 1) MPI_Unpack(received, 4, &position, &real, 1, MPI_FLOAT, MPI_COMM_SELF);
  }
  MPI_Request_free(&request);
  MPI_Buffer_detach(&detached, &size);
"""

VARIANTS = [
    variant("a handle from another rank", "handle.invalid", ranks=2, example="""
  int size;
  MPI_Comm copy;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
- MPI_Bcast(&copy, sizeof copy, MPI_BYTE, 0, MPI_COMM_WORLD);
  MPI_Comm_size(copy, &size); // here
  MPI_Comm_free(&copy);
"""),
    variant("the world's thread level beside a session", "thread.not-main", definitions=THREADS, example="""
  static MPI_Comm own;
  void *work(void *unused) {
-   MPI_Barrier(MPI_COMM_WORLD); // here
+   MPI_Barrier(own);
    return NULL;
  }
  int main(void) {
    MPI_Session session;
    MPI_Group group;
    MPI_Init(NULL, NULL);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "own", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &own);
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    MPI_Comm_free(&own);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
    MPI_Finalize();
  }
"""),
    variant("a wait with a cancellation pending", "thread.cancelled", definitions=THREADS, example="""
  void *work(void *unused) {
    MPI_Comm_size(MPI_COMM_SELF, &value);
-   pthread_cancel(pthread_self()); // here
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE); // and here
+   pthread_cancel(pthread_self());
    return NULL;
  }
  int main(void) {
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    pthread_create(&thread, NULL, work, NULL);
    usleep(500000);
    MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF);
    pthread_join(thread, NULL);
    MPI_Finalize();
  }
"""),
    variant("the end of a split access that waits for a receiver", "deadlock.cycle", ranks=2, example=OPEN_FILE + """
  MPI_File_write_ordered_begin(file, &rank, 1, MPI_INT);
+ MPI_File_write_ordered_end(file, &rank, MPI_STATUS_IGNORE);
  if (rank == 0) MPI_Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // here
- MPI_File_write_ordered_end(file, &rank, MPI_STATUS_IGNORE); // and here
  if (rank == 1) MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
  MPI_File_close(&file);
"""),
    variant("another etype later", "file.format", ranks=2, says=["MPI_FLOAT", "MPI_INT"], example=OPEN_FILE + """
  float real;
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  MPI_File_write_at_all(file, rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE); // and here
  MPI_File_close(&file);
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
- MPI_File_set_view(file, 0, MPI_FLOAT, MPI_FLOAT, "native", MPI_INFO_NULL);
  MPI_File_read_at_all(file, 0, &real, 1, MPI_FLOAT, MPI_STATUS_IGNORE); // here
  MPI_File_close(&file);
"""),
    variant("another etype, unless the file was rewritten", "file.format", example=OPEN_FILE + """
  float reals[2] = {1, 2};
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  MPI_File_write(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE); // and here
  MPI_File_close(&file);
+ FILE *stream = fopen("data", "w");
+ fwrite(reals, sizeof reals, 1, stream);
+ fclose(stream);
  MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
  MPI_File_set_view(file, 0, MPI_FLOAT, MPI_FLOAT, "native", MPI_INFO_NULL);
  MPI_File_read(file, reals, 1, MPI_FLOAT, MPI_STATUS_IGNORE); // here
  MPI_File_close(&file);
"""),
    variant("another etype, unless the bytes were overwritten", "file.format", example=OPEN_FILE + """
  float real = 1;
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  MPI_File_write_at(file, 0, &rank, 1, MPI_INT, MPI_STATUS_IGNORE); // and here
  MPI_File_set_view(file, 0, MPI_FLOAT, MPI_FLOAT, "native", MPI_INFO_NULL);
- MPI_File_write_at(file, 1, &real, 1, MPI_FLOAT, MPI_STATUS_IGNORE);
+ MPI_File_write_at(file, 0, &real, 1, MPI_FLOAT, MPI_STATUS_IGNORE);
  MPI_File_read_at(file, 0, &real, 1, MPI_FLOAT, MPI_STATUS_IGNORE); // here
  MPI_File_close(&file);
"""),
    variant("another etype, unless the file was emptied", "file.format", example=OPEN_FILE + """
  float real;
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  MPI_File_write(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE); // and here
+ MPI_File_set_size(file, 0);
  MPI_File_set_view(file, 0, MPI_FLOAT, MPI_FLOAT, "native", MPI_INFO_NULL);
  MPI_File_read(file, &real, 1, MPI_FLOAT, MPI_STATUS_IGNORE); // here
  MPI_File_close(&file);
"""),
    variant("another precision", "type.alias", ranks=2, says=["MPI_Type_create_f90_real(12, 30)"], example="""
  double value = 1;
  MPI_Datatype type;
- MPI_Type_create_f90_real(rank == 0 ? 12 : 15, 30, &type);
+ MPI_Type_create_f90_real(12, 30, &type);
  if (rank == 0) MPI_Send(&value, 1, type, 1, 0, MPI_COMM_WORLD); // and here
  if (rank == 1) MPI_Recv(&value, 1, type, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // here
"""),
    variant("repacked MPI_Send_init", "type.unpacked", says=["holds MPI_FLOAT"], example=REPACKED % "MPI_Send_init"),
    variant("repacked MPI_Bsend_init", "type.unpacked", says=["holds MPI_FLOAT"], example=REPACKED % "MPI_Bsend_init"),
    variant("types that MPI_Sendrecv_replace carries", "type.unpacked", ranks=2, example="""
  char packed[4];
  int position = 0, number = 7;
  float real = 1;
  if (rank == 0) MPI_Pack(&number, 1, MPI_INT, packed, 4, &position, MPI_COMM_WORLD);
  if (rank == 1) MPI_Pack(&real, 1, MPI_FLOAT, packed, 4, &position, MPI_COMM_WORLD);
  MPI_Sendrecv_replace(packed, 4, MPI_PACKED, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // and here
  position = 0;
- if (rank == 0) MPI_Unpack(packed, 4, &position, &number, 1, MPI_INT, MPI_COMM_WORLD); // here
+ if (rank == 0) MPI_Unpack(packed, 4, &position, &real, 1, MPI_FLOAT, MPI_COMM_WORLD);
"""),
    variant("a short packed broadcast", "type.unpacked", ranks=3, example=PACKED_BROADCAST % 16),
    variant("a long packed broadcast", "type.unpacked", ranks=3, example=PACKED_BROADCAST % 4000),
]


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_a_further_form(workspace, entry, says):
    check_variant(workspace, entry, says)
