#pragma once

#include "../programs/check.h"

// A figure of the process's status, such as "RssAnon:".
static inline long kilobytes_of(const char* label) {
  FILE* status = fopen("/proc/self/status", "r");
  char line[256];
  long kilobytes = -1;
  while (fgets(line, sizeof line, status) != NULL) {
    if (strncmp(line, label, strlen(label)) == 0) kilobytes = atol(line + strlen(label));
  }
  fclose(status);
  CHECK(kilobytes >= 0);
  return kilobytes;
}

static inline void print_most_of_all_ranks(long own) {
  long most = 0;
  MPI_Reduce(&own, &most, 1, MPI_LONG, MPI_MAX, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("%ld\n", most);
}
