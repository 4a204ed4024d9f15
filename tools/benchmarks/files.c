// Each rank writes or reads a mebibyte of a file in the working directory. The ranks take turns in it, each with that
// amount of doubles at a time.
#include "kernels.h"

enum { DOUBLES = MEBIBYTE / sizeof(double) };

static MPI_File file;

static void write_alone(void) {
  MPI_File_write_at(file, 0, outgoing, DOUBLES, MPI_DOUBLE, MPI_STATUS_IGNORE);
}

static void read_alone(void) {
  MPI_File_read_at(file, 0, incoming, DOUBLES, MPI_DOUBLE, MPI_STATUS_IGNORE);
}

static void write_together(void) {
  MPI_File_write_at_all(file, 0, outgoing, DOUBLES, MPI_DOUBLE, MPI_STATUS_IGNORE);
}

static void read_together(void) {
  MPI_File_read_at_all(file, 0, incoming, DOUBLES, MPI_DOUBLE, MPI_STATUS_IGNORE);
}

static void open_file(void) {
  const int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
  MPI_File_open(MPI_COMM_WORLD, "kernels.data", mode, MPI_INFO_NULL, &file);
  MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
  MPI_Datatype turns;
  MPI_Type_vector(DOUBLES / amount, amount, amount * size, MPI_DOUBLE, &turns);
  MPI_Type_commit(&turns);
  MPI_File_set_view(file, (MPI_Offset)(sizeof(double) * amount * rank), MPI_DOUBLE, turns, "native", MPI_INFO_NULL);
  MPI_Type_free(&turns);
  write_together();
  MPI_File_sync(file);
}

static void close_file(void) {
  MPI_File_close(&file);
}

const struct Kernel kFileKernels[] = {
    {"write", write_alone, open_file, close_file},
    {"read", read_alone, open_file, close_file},
    {"write-all", write_together, open_file, close_file},
    {"read-all", read_together, open_file, close_file},
    {0},
};
