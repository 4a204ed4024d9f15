// run: -n 2
// Opening, describing and sizing files, their representations, and what the file system refuses.
#include <string.h>

#include "check.h"

enum { SCRATCH = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE };

static int handled_code;

static void note_code(MPI_File* file, int* code, ...) {
  handled_code = *code;
}

static MPI_File open_file(const char* name, int mode) {
  MPI_File file;
  CHECK(MPI_File_open(MPI_COMM_WORLD, name, mode, MPI_INFO_NULL, &file) == MPI_SUCCESS);
  MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
  return file;
}

static int class_of_opening(const char* name, int mode) {
  MPI_File file;
  return class_of(MPI_File_open(MPI_COMM_WORLD, name, mode, MPI_INFO_NULL, &file));
}

static MPI_Offset size_of(MPI_File file) {
  MPI_Offset bytes = -1;
  MPI_File_get_size(file, &bytes);
  return bytes;
}

static void a_file_describes_itself(void) {
  MPI_File file = open_file("described", SCRATCH);
  CHECK(MPI_File_fromint(MPI_File_toint(file)) == file);
  int mode = 0;
  int members = 0;
  MPI_Group group;
  MPI_File_get_amode(file, &mode);
  MPI_File_get_group(file, &group);
  MPI_Group_size(group, &members);
  MPI_Group_free(&group);
  CHECK(mode == SCRATCH && members == size);

  MPI_Info info;
  char text[MPI_MAX_DATAREP_STRING];
  int length = sizeof text;
  int is_set = 0;
  MPI_File_get_info(file, &info);
  MPI_Info_get_string(info, "filename", &length, text, &is_set);
  CHECK(is_set && strcmp(text, "described") == 0);
  // No hint makes the library claim a kind of memory that it does not support.
  MPI_Info_set(info, "mpi_memory_alloc_kinds", "cuda:device");
  MPI_File_set_info(file, info);
  MPI_Info_free(&info);
  MPI_File_get_info(file, &info);
  length = sizeof text;
  MPI_Info_get_string(info, "mpi_memory_alloc_kinds", &length, text, &is_set);
  CHECK(is_set && strcmp(text, "mpi,system") == 0);
  MPI_Info_free(&info);

  MPI_Offset displacement = 0;
  MPI_Datatype etype;
  MPI_Datatype filetype;
  MPI_File_set_view(file, 24, MPI_DOUBLE, MPI_DOUBLE, "internal", MPI_INFO_NULL);
  MPI_File_get_view(file, &displacement, &etype, &filetype, text);
  CHECK(displacement == 24 && etype == MPI_DOUBLE && filetype == MPI_DOUBLE && strcmp(text, "internal") == 0);
  MPI_File_close(&file);
  CHECK(file == MPI_FILE_NULL && access("described", F_OK) != 0);
}

static void sizes_and_appending(void) {
  MPI_File file = open_file("sized", MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_WRONLY);
  MPI_File_preallocate(file, 5000);
  MPI_File_preallocate(file, 10);
  CHECK(size_of(file) == 5000);
  MPI_File_set_size(file, 100);
  MPI_File_close(&file);

  MPI_Offset position = 0;
  file = open_file("ufs:sized", MPI_MODE_WRONLY | MPI_MODE_APPEND);
  MPI_File_get_position(file, &position);
  CHECK(position == 100);
  MPI_File_close(&file);

  file = open_file("sized", MPI_MODE_WRONLY | MPI_MODE_APPEND | MPI_MODE_SEQUENTIAL);
  MPI_File_set_view(file, MPI_DISPLACEMENT_CURRENT, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  MPI_File_write_ordered(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_sync(file);
  CHECK(size_of(file) == 100 + size * (int)sizeof(int));
  MPI_File_close(&file);

  CHECK(class_of_opening("sized", MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_WRONLY) == MPI_ERR_FILE_EXISTS);
  if (rank == 0) CHECK(MPI_File_delete("sized", MPI_INFO_NULL) == MPI_SUCCESS);
}

static void failures_are_codes_and_no_findings(void) {
  CHECK(class_of_opening("missing", MPI_MODE_RDONLY) == MPI_ERR_NO_SUCH_FILE);
  CHECK(class_of_opening(".", MPI_MODE_RDONLY) == MPI_ERR_BAD_FILE);
  CHECK(class_of(MPI_File_delete("missing", MPI_INFO_NULL)) == MPI_ERR_NO_SUCH_FILE);

  MPI_File full = open_file("/dev/full", MPI_MODE_WRONLY);
  MPI_Errhandler made;
  MPI_Errhandler found;
  MPI_File_create_errhandler(note_code, &made);
  MPI_File_set_errhandler(full, made);
  MPI_File_get_errhandler(full, &found);
  MPI_File_call_errhandler(full, MPI_ERR_OTHER);
  CHECK(found == made && handled_code == MPI_ERR_OTHER);
  const int code = MPI_File_write_all(full, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  CHECK(code == handled_code && class_of(code) == MPI_ERR_NO_SPACE);
  MPI_File_close(&full);
  MPI_Errhandler_free(&made);
  MPI_Errhandler_free(&found);
}

// Each rank writes two longs, and reads them back. The second has these bytes in the file.
static void check_representation(const char* representation, const char* bytes, int length) {
  MPI_File file = open_file("converted", SCRATCH);
  MPI_File_set_view(file, 0, MPI_LONG, MPI_LONG, representation, MPI_INFO_NULL);
  MPI_Aint extent = 0;
  MPI_Count large_extent = 0;
  MPI_File_get_type_extent(file, MPI_LONG, &extent);
  MPI_File_get_type_extent_c(file, MPI_LONG, &large_extent);
  CHECK(extent == length && large_extent == length);

  long values[2] = {0};
  MPI_File_write_at_all(file, 2 * rank, (long[]){-rank, 0x41}, 2, MPI_LONG, MPI_STATUS_IGNORE);
  MPI_File_read_at_all(file, 2 * rank, values, 2, MPI_LONG, MPI_STATUS_IGNORE);
  CHECK(values[0] == -rank && values[1] == 0x41);

  char stored[8];
  MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
  MPI_File_read_at(file, (2 * rank + 1) * length, stored, length, MPI_BYTE, MPI_STATUS_IGNORE);
  CHECK(memcmp(stored, bytes, length) == 0 && size_of(file) == 2 * size * length);
  MPI_File_close(&file);
}

static int one_byte(MPI_Datatype type, MPI_Aint* extent, void* state) {
  *extent = 1;
  return MPI_SUCCESS;
}

static int widen_c(void* values, MPI_Datatype type, MPI_Count count, void* stored, MPI_Offset first, void* state) {
  for (MPI_Count index = 0; index < count; index++)
    ((long*)values)[first + index] = (long)((signed char*)stored)[index];
  return MPI_SUCCESS;
}

static int narrow_c(void* values, MPI_Datatype type, MPI_Count count, void* stored, MPI_Offset first, void* state) {
  for (MPI_Count index = 0; index < count; index++) ((signed char*)stored)[index] = ((long*)values)[first + index];
  return MPI_SUCCESS;
}

static int widen(void* values, MPI_Datatype type, int count, void* stored, MPI_Offset first, void* state) {
  return widen_c(values, type, count, stored, first, state);
}

static int narrow(void* values, MPI_Datatype type, int count, void* stored, MPI_Offset first, void* state) {
  return narrow_c(values, type, count, stored, first, state);
}

int main(void) {
  start_mpi(MPI_THREAD_SINGLE);
  a_file_describes_itself();
  sizes_and_appending();
  failures_are_codes_and_no_findings();
  check_representation("external32", "\0\0\0A", 4);
  MPI_Register_datarep("tiny", widen, narrow, one_byte, NULL);
  check_representation("tiny", "A", 1);
  MPI_Register_datarep_c("tiny, with large counts", widen_c, narrow_c, one_byte, NULL);
  check_representation("tiny, with large counts", "A", 1);
  MPI_Finalize();
}
