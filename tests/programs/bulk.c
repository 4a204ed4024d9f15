// run: -n 2
// run: -n 7
// run: -n 4 --single-copy no
// run: -n 1
// Enough data for the ways of moving it that only large amounts take.

#include "check.h"

// It does not halve evenly.
enum { MANY = 20011 };

static int value_of(int owner, int index) {
  return owner * 1000003 + index;
}

static int* filled(int count) {
  int* values = malloc(count * sizeof(int));
  for (int index = 0; index < count; index++) values[index] = value_of(rank, index);
  return values;
}

static void check_sums(const int* sums) {
  for (int index = 0; index < MANY; index++) CHECK(sums[index] == value_of(size * (size - 1) / 2, size * index));
}

static void reductions(void) {
  int* own = filled(MANY);
  int* sums = filled(MANY);
  MPI_Allreduce(MPI_IN_PLACE, sums, MANY, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  check_sums(sums);

  MPI_Request request;
  MPI_Allreduce_init(own, sums, MANY, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  for (int run = 0; run < 2; run++) {
    memset(sums, 0, MANY * sizeof(int));
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_sums(sums);
  }
  MPI_Request_free(&request);

  for (int root = 0; root < size; root++) {
    memset(sums, 0, MANY * sizeof(int));
    MPI_Reduce(own, sums, MANY, MPI_INT, MPI_SUM, root, MPI_COMM_WORLD);
    if (rank == root) check_sums(sums);
  }
  CHECK(own[0] == value_of(rank, 0) && own[MANY - 1] == value_of(rank, MANY - 1));
  MPI_Reduce(rank == 0 ? MPI_IN_PLACE : own, own, MANY, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) check_sums(own);
  free(own);
  free(sums);
}

static float inexact_part_of(int owner) {
  return (owner % 2 == 0 ? 1e4F : -1e4F) + 1.0F / (float)(owner + 3);
}

// Neighbours are added up in pairs until a power of two is left, and then as a balanced tree.
static float sum_in_order(void) {
  int places = 1;
  while (2 * places <= size) places *= 2;
  float sums[8] = {0};
  for (int owner = 0, pairs = size - places; owner < size; owner++) {
    sums[owner < 2 * pairs ? owner / 2 : owner - pairs] += inexact_part_of(owner);
  }
  for (; places > 1; places /= 2) {
    for (int place = 0; place < places / 2; place++) sums[place] = sums[2 * place] + sums[2 * place + 1];
  }
  return sums[0];
}

static void a_sum_has_the_same_bits_however_it_travels(void) {
  static float values[MANY];
  const int counts[] = {1, 1000, MANY};
  for (int which = 0; which < LENGTH(counts); which++) {
    for (int index = 0; index < MANY; index++) values[index] = inexact_part_of(rank);
    MPI_Allreduce(MPI_IN_PLACE, values, counts[which], MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    for (int index = 0; index < counts[which]; index++) CHECK(values[index] == sum_in_order());
  }
}

static void gathering_at_all(void) {
  int* own = filled(MANY);
  for (int is_in_place = 0; is_in_place < 2; is_in_place++) {
    int* all = calloc(size * MANY, sizeof(int));
    if (is_in_place) memcpy(all + rank * MANY, own, MANY * sizeof(int));
    MPI_Allgather(is_in_place ? MPI_IN_PLACE : own, MANY, MPI_INT, all, MANY, MPI_INT, MPI_COMM_WORLD);
    for (int index = 0; index < size * MANY; index++) CHECK(all[index] == value_of(index / MANY, index % MANY));
    free(all);
  }
  free(own);
}

static void puts_and_gets(void) {
  const int next = (rank + 1) % size;
  int* own = filled(MANY);
  int* exposed = calloc(MANY + 2, sizeof(int));
  int* fetched = calloc(MANY, sizeof(int));
  MPI_Win window;
  MPI_Win_create(exposed, (MANY + 2) * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, window);
  MPI_Put(own, MANY, MPI_INT, next, 1, MANY, MPI_INT, window);
  MPI_Win_unlock(next, window);
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK(exposed[0] == 0 && exposed[MANY + 1] == 0);
  for (int index = 0; index < MANY; index++) CHECK(exposed[index + 1] == value_of((rank + size - 1) % size, index));
  MPI_Win_free(&window);

  // A new window does not know yet whether its targets can be read.
  MPI_Win_create(exposed, (MANY + 2) * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_fence(0, window);
  MPI_Get(fetched, MANY, MPI_INT, next, 1, MANY, MPI_INT, window);
  MPI_Win_fence(0, window);
  CHECK(memcmp(fetched, own, MANY * sizeof(int)) == 0);
  MPI_Win_free(&window);

  MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_attach(window, exposed, MANY * sizeof(int));
  MPI_Aint place = (MPI_Aint)exposed;
  MPI_Sendrecv_replace(&place, 1, MPI_AINT, (rank + size - 1) % size, 0, next, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  memset(fetched, 0, MANY * sizeof(int));
  MPI_Win_lock_all(0, window);
  MPI_Put(own, MANY, MPI_INT, next, place, MANY, MPI_INT, window);
  MPI_Win_flush(next, window);
  MPI_Barrier(MPI_COMM_WORLD);
  for (int index = 0; index < MANY; index++) CHECK(exposed[index] == value_of((rank + size - 1) % size, index));
  MPI_Get(fetched, MANY, MPI_INT, next, place, MANY, MPI_INT, window);
  MPI_Win_unlock_all(window);
  CHECK(memcmp(fetched, own, MANY * sizeof(int)) == 0);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_detach(window, exposed);
  MPI_Win_free(&window);
  free(own);
  free(exposed);
  free(fetched);
}

// The assertion is true, though the memory changes while its owner looks for stores.
static void puts_and_gets_in_allocated_memory(void) {
  const int next = (rank + 1) % size;
  int* own = filled(MANY);
  int* fetched = calloc(MANY, sizeof(int));
  int* exposed = NULL;
  MPI_Win window;
  MPI_Win_allocate((MANY + 1) * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &window);
  exposed[0] = -1;
  MPI_Win_fence(0, window);
  for (int epoch = 0; epoch < 40; epoch++) {
    own[0] = epoch;
    MPI_Put(own, MANY, MPI_INT, next, 1, MANY, MPI_INT, window);
    MPI_Win_fence(MPI_MODE_NOSTORE, window);
  }
  CHECK(exposed[0] == -1 && exposed[MANY] == value_of((rank + size - 1) % size, MANY - 1));
  MPI_Get(fetched, MANY, MPI_INT, next, 1, MANY, MPI_INT, window);
  MPI_Win_fence(0, window);
  CHECK(memcmp(fetched, own, MANY * sizeof(int)) == 0);
  MPI_Win_free(&window);
  free(own);
  free(fetched);
}

static void reading_through_gaps_to_the_end_of_a_file(void) {
  enum { WRITTEN = 3 * MANY + 1, READ = 2 * MANY + 1 };
  int* values = filled(WRITTEN);
  char name[32];
  snprintf(name, sizeof name, "bulk-%d.data", rank);
  MPI_File file;
  MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
  MPI_File_write(file, values, WRITTEN, MPI_INT, MPI_STATUS_IGNORE);
  MPI_Datatype two_of_three;
  MPI_Type_vector(2 * MANY, 2, 3, MPI_INT, &two_of_three);
  MPI_Type_commit(&two_of_three);
  MPI_File_set_view(file, 0, MPI_INT, two_of_three, "native", MPI_INFO_NULL);
  MPI_Status status;
  MPI_File_read(file, values, WRITTEN, MPI_INT, &status);
  int count = 0;
  MPI_Get_count(&status, MPI_INT, &count);
  CHECK(count == READ && values[READ] == value_of(rank, READ));
  for (int index = 0; index < READ; index++) CHECK(values[index] == value_of(rank, index / 2 * 3 + index % 2));
  MPI_Type_free(&two_of_three);
  MPI_File_close(&file);
  free(values);
}

int main(void) {
  start_mpi(MPI_THREAD_SINGLE);
  reductions();
  a_sum_has_the_same_bits_however_it_travels();
  gathering_at_all();
  puts_and_gets();
  puts_and_gets_in_allocated_memory();
  reading_through_gaps_to_the_end_of_a_file();
  MPI_Finalize();
}
