// run: -n 1
// run: -n 3
// A file that is opened with MPI_MODE_SEQUENTIAL can be a pipe.
#include <sys/stat.h>

#include "check.h"

static MPI_File open_pipe(int mode) {
  MPI_File file;
  CHECK(MPI_File_open(MPI_COMM_WORLD, "pipe", mode | MPI_MODE_SEQUENTIAL, MPI_INFO_NULL, &file) == MPI_SUCCESS);
  return file;
}

static void ranks_write_in_order(void) {
  FILE* reader = rank == 0 ? popen("cat pipe", "r") : NULL;  // NOLINT(cert-env33-c): the pipe needs another end
  MPI_File file = open_pipe(MPI_MODE_WRONLY);
  const char letter = (char)('a' + rank);
  for (int round = 0; round < 2; round++) MPI_File_write_ordered(file, &letter, 1, MPI_CHAR, MPI_STATUS_IGNORE);
  CHECK(MPI_File_close(&file) == MPI_SUCCESS);
  if (rank != 0) return;
  for (int index = 0; index < 2 * size; index++) CHECK(getc(reader) == 'a' + index % size);
  CHECK(getc(reader) == EOF && pclose(reader) == 0);
}

static void ranks_read_in_order(void) {
  FILE* writer = rank == 0 ? popen("printf 0123456789 > pipe", "w") : NULL;  // NOLINT(cert-env33-c): as above
  MPI_File file = open_pipe(MPI_MODE_RDONLY);
  char digits[2] = "";
  MPI_File_read_ordered(file, digits, 2, MPI_CHAR, MPI_STATUS_IGNORE);
  CHECK(digits[0] == '0' + 2 * rank && digits[1] == '1' + 2 * rank);
  CHECK(MPI_File_close(&file) == MPI_SUCCESS);
  if (rank == 0) CHECK(pclose(writer) == 0);
}

int main(void) {
  start_mpi(MPI_THREAD_SINGLE);
  if (rank == 0) CHECK(mkfifo("pipe", 0600) == 0);
  MPI_Barrier(MPI_COMM_WORLD);
  ranks_write_in_order();
  MPI_Barrier(MPI_COMM_WORLD);
  ranks_read_in_order();
  if (rank == 0) unlink("pipe");
  return MPI_Finalize();
}
