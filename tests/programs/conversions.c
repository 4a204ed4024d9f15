// run: -n 1

#include <string.h>

#include "check.h"

#define SURVIVES(type, handle) (MPI_##type##_f2c(MPI_##type##_c2f(handle)) == (handle))

static void handles_survive_fortran(void) {
  MPI_Comm comm;
  MPI_File file;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_File_open(comm, "converted", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
  CHECK(SURVIVES(Comm, comm) && SURVIVES(File, file) && SURVIVES(File, MPI_FILE_NULL));
  CHECK(SURVIVES(Type, MPI_DOUBLE_INT) && SURVIVES(Errhandler, MPI_ERRORS_RETURN) && SURVIVES(Group, MPI_GROUP_EMPTY));
  CHECK(SURVIVES(Info, MPI_INFO_ENV) && SURVIVES(Message, MPI_MESSAGE_NO_PROC) && SURVIVES(Op, MPI_SUM));
  CHECK(SURVIVES(Request, MPI_REQUEST_NULL) && SURVIVES(Session, MPI_SESSION_NULL) && SURVIVES(Win, MPI_WIN_NULL));
  MPI_File_close(&file);
  MPI_Comm_free(&comm);
}

static void statuses_survive_fortran(void) {
  MPI_Status original = {0};
  MPI_Status back;
  MPI_Fint integers[MPI_F_STATUS_SIZE];
  MPI_F08_status typed;
  int values[3] = {0};
  MPI_Sendrecv_replace(values, 3, MPI_INT, 0, 7, 0, 7, MPI_COMM_SELF, &original);

  MPI_Status_c2f(&original, integers);
  CHECK(integers[MPI_F_SOURCE] == 0 && integers[MPI_F_TAG] == 7);
  MPI_Status_f2f08(integers, &typed);
  MPI_Status_f082c(&typed, &back);
  CHECK(memcmp(&back, &original, sizeof back) == 0);

  original.MPI_TAG = 8;
  MPI_Status_c2f08(&original, &typed);
  MPI_Status_f082f(&typed, integers);
  MPI_Status_f2c(integers, &back);
  CHECK(memcmp(&back, &original, sizeof back) == 0);
}

int main(void) {
  start_mpi(MPI_THREAD_SINGLE);
  handles_survive_fortran();
  statuses_survive_fortran();
  MPI_Finalize();
}
