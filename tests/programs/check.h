#pragma once

#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CHECK(...) check_that((__VA_ARGS__), __FILE__, __LINE__, #__VA_ARGS__)
#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

static int rank;
static int size;

static inline void check_that(int holds, const char* file, int line, const char* condition) {
  if (holds) return;
  printf("%s:%d: on rank %d of %d, this is false: %s\n", file, line, rank, size, condition);
  exit(1);
}

static inline void start_mpi(int thread_level) {
  int provided = -1;
  MPI_Init_thread(NULL, NULL, thread_level, &provided);  // NOLINT(modernize-use-nullptr): this is C too
  CHECK(provided == thread_level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
}

static inline int class_of(int code) {
  int error_class = -1;
  MPI_Error_class(code, &error_class);
  return error_class;
}

// The tests put all ranks on one host, or each on its own.
static inline int is_on_one_host(void) {
  char own[MPI_MAX_PROCESSOR_NAME] = "";
  char last[MPI_MAX_PROCESSOR_NAME] = "";
  int length = 0;
  MPI_Get_processor_name(own, &length);
  MPI_Sendrecv(own, sizeof own, MPI_CHAR, (rank + 1) % size, 0, last, sizeof last, MPI_CHAR, (rank + size - 1) % size,
               0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return strcmp(own, last) == 0;
}

// A flag that all ranks can set and wait for without calling MPI. The tests' hosts share the pages of a file.
typedef struct {
  int* flag;
} SharedFlag;

static inline SharedFlag make_shared_flag(void) {
  char path[] = P_tmpdir "/flag-XXXXXX";
  int file = rank == 0 ? mkstemp(path) : -1;
  MPI_Bcast(path, sizeof path, MPI_CHAR, 0, MPI_COMM_WORLD);
  if (rank != 0) file = open(path, O_RDWR);
  CHECK(ftruncate(file, sizeof(int)) == 0);
  SharedFlag shared;
  shared.flag = (int*)mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);  // NOLINT: this is C too
  close(file);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) unlink(path);
  return shared;
}

static inline void raise_flag(SharedFlag shared) {
  __atomic_store_n(shared.flag, 1, __ATOMIC_SEQ_CST);
}

static inline void await_flag(SharedFlag shared) {
  while (!__atomic_load_n(shared.flag, __ATOMIC_SEQ_CST)) usleep(1000);
}
