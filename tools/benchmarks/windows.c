// Each rank moves that amount of doubles to or from its partner's window, and flushes.
#include <string.h>

#include "kernels.h"

static MPI_Win window;

static void open_window(double* memory) {
  memset(memory, 1, MEBIBYTE);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_lock_all(0, window);
}

static void allocate_window(void) {
  double* memory = NULL;
  MPI_Win_allocate(MEBIBYTE, sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
  open_window(memory);
}

static void create_window(void) {
  MPI_Win_create(incoming, MEBIBYTE, sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  open_window(incoming);
}

static void free_window(void) {
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

static void put(void) {
  MPI_Put(outgoing, amount, MPI_DOUBLE, partner, 0, amount, MPI_DOUBLE, window);
  MPI_Win_flush(partner, window);
}

static void get(void) {
  MPI_Get(outgoing, amount, MPI_DOUBLE, partner, 0, amount, MPI_DOUBLE, window);
  MPI_Win_flush(partner, window);
}

const struct Kernel kWindowKernels[] = {
    {"put-created", put, create_window, free_window},
    {"get-created", get, create_window, free_window},
    {"put-allocated", put, allocate_window, free_window},
    {"get-allocated", get, allocate_window, free_window},
    {0},
};
