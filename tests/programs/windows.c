// run: -n 1
// run: -n 4
// Each one-sided operation under each kind of synchronization, on each flavour of window.
#include "check.h"

enum { CELLS = 20000, ROUNDS = 50 };
enum { FENCE, POST_START, LOCK, LOCK_ALL, STYLES };

static MPI_Win window;
static int* cells;
// The displacement of the right neighbour's cells, and of rank 0's.
static MPI_Aint right_base, first_base;
static int left, right;
static int data[CELLS], fetched[CELLS];

static void with_group(int member, int (*open)(MPI_Group, int, MPI_Win)) {
  MPI_Group all;
  MPI_Group one;
  MPI_Win_get_group(window, &all);
  MPI_Group_incl(all, 1, &member, &one);
  open(one, 0, window);
  MPI_Group_free(&one);
  MPI_Group_free(&all);
}

static void open_epoch(int style) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (style == FENCE) MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
  if (style == POST_START) with_group(left, MPI_Win_post);
  if (style == POST_START) with_group(right, MPI_Win_start);
  if (style == LOCK) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, right, 0, window);
  if (style == LOCK_ALL) MPI_Win_lock_all(0, window);
}

static void close_epoch(int style) {
  if (style == FENCE) MPI_Win_fence(0, window);
  if (style == POST_START) MPI_Win_complete(window);
  for (int is_over = style != POST_START; !is_over;) MPI_Win_test(window, &is_over);
  if (style == LOCK) MPI_Win_unlock(right, window);
  if (style == LOCK_ALL) MPI_Win_unlock_all(window);
  MPI_Barrier(MPI_COMM_WORLD);
}

static void move_data_around_the_ring(int style) {
  MPI_Datatype every_other;
  MPI_Type_vector(CELLS / 2, 1, 2, MPI_INT, &every_other);
  MPI_Type_commit(&every_other);
  for (int index = 0; index < CELLS; index++) data[index] = rank + index;

  open_epoch(style);
  MPI_Put(data, CELLS, MPI_INT, right, right_base, CELLS, MPI_INT, window);
  close_epoch(style);
  for (int index = 0; index < CELLS; index++) CHECK(cells[index] == left + index);

  open_epoch(style);
  MPI_Accumulate(data, CELLS / 2, MPI_INT, right, right_base, 1, every_other, MPI_SUM, window);
  MPI_Get_accumulate(data, 1, every_other, fetched, CELLS / 2, MPI_INT, right, right_base, 1, every_other, MPI_SUM,
                     window);
  close_epoch(style);
  for (int half = 0; half < CELLS / 2; half++) CHECK(fetched[half] == 2 * rank + 3 * half);

  open_epoch(style);
  MPI_Get(fetched, CELLS, MPI_INT, right, right_base, CELLS, MPI_INT, window);
  close_epoch(style);
  for (int index = 0; index < CELLS; index++)
    CHECK(fetched[index] == (index % 2 ? rank + index : 3 * rank + 5 * index / 2));
  MPI_Type_free(&every_other);
}

static void increment_atomically(void) {
  const int one = 1;
  int seen = 0;
  MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
  MPI_Fetch_and_op(&one, &seen, MPI_INT, 0, first_base, MPI_SUM, window);
  MPI_Win_unlock(0, window);
}

static void increment_by_swapping(void) {
  MPI_Win_lock_all(0, window);
  for (int guess = -1, seen = 0; seen != guess;) {
    guess = seen;
    const int next = guess + 1;
    MPI_Compare_and_swap(&next, &guess, &seen, MPI_INT, 0, first_base, window);
    MPI_Win_flush_local(0, window);
  }
  MPI_Win_unlock_all(window);
}

static void increment_under_a_lock(void) {
  int value = 0;
  MPI_Request request;
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
  MPI_Get(&value, 1, MPI_INT, 0, first_base, 1, MPI_INT, window);
  MPI_Win_flush(0, window);
  value++;
  MPI_Rput(&value, 1, MPI_INT, 0, first_base, 1, MPI_INT, window, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Win_unlock(0, window);
}

static void no_increment_is_lost(void (*increment)(void)) {
  cells[0] = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  for (int round = 0; round < ROUNDS; round++) increment();
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK(rank != 0 || cells[0] == size * ROUNDS);
}

static void pairs_with_a_hole_are_accumulated(void) {
  struct Located {
    short value;
    int index;
  } own = {(short)(rank % 2), rank}, *best = (struct Located*)cells;
  *best = (struct Located){-1, -1};
  MPI_Win_fence(0, window);
  MPI_Accumulate(&own, 1, MPI_SHORT_INT, 0, first_base, 1, MPI_SHORT_INT, MPI_MAXLOC, window);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
  CHECK(rank != 0 || (best->value == (size > 1) && best->index == (size > 1)));
}

static void exercise(int flavor) {
  int* attribute = NULL;
  int is_found = 0;
  MPI_Win_get_attr(window, MPI_WIN_CREATE_FLAVOR, &attribute, &is_found);
  CHECK(is_found && *attribute == flavor);
  for (int style = 0; style < STYLES; style++) move_data_around_the_ring(style);
  no_increment_is_lost(increment_atomically);
  no_increment_is_lost(increment_by_swapping);
  no_increment_is_lost(increment_under_a_lock);
  pairs_with_a_hole_are_accumulated();
}

// Rank 0 holds a shared lock until rank 2 has had one too, while rank 1 waits in between for an exclusive one.
static void reader_is_not_stuck_behind_a_writer(void) {
  if (size < 3) return;
  if (rank == 0) MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 2) usleep(20000);
  if (rank == 1 || rank == 2) MPI_Win_lock(rank == 1 ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, 0, 0, window);
  if (rank == 2) MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
  if (rank == 0) MPI_Recv(NULL, 0, MPI_INT, 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank < 3) MPI_Win_unlock(0, window);
}

static void shared_memory_is_contiguous(void) {
  MPI_Aint bytes = 0;
  int unit = 0;
  int* theirs = NULL;
  cells[0] = rank;
  MPI_Win_fence(0, window);
  MPI_Win_shared_query(window, right, &bytes, &unit, &theirs);
  CHECK(bytes == sizeof data && unit == sizeof(int) && theirs[0] == right);
  CHECK(theirs - cells == (long)(right - rank) * CELLS);
}

static void an_empty_part_that_is_not_contiguous_has_no_address(void) {
  MPI_Info info;
  MPI_Aint bytes = -1;
  int unit = 0;
  MPI_Info_create(&info);
  MPI_Info_set(info, "alloc_shared_noncontig", "true");
  MPI_Win_allocate_shared(rank, 1, info, MPI_COMM_WORLD, &cells, &window);
  MPI_Win_shared_query(window, 0, &bytes, &unit, &cells);
  CHECK(bytes == 0 && cells == NULL);
  MPI_Win_free(&window);
  MPI_Info_free(&info);
}

int main(void) {
  static int own_cells[CELLS];
  start_mpi(MPI_THREAD_SINGLE);
  left = (rank + size - 1) % size;
  right = (rank + 1) % size;

  MPI_Win_allocate(sizeof data, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &window);
  exercise(MPI_WIN_FLAVOR_ALLOCATE);
  reader_is_not_stuck_behind_a_writer();
  MPI_Win_free(&window);

  if (is_on_one_host()) {
    MPI_Win_allocate_shared(sizeof data, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &window);
    exercise(MPI_WIN_FLAVOR_SHARED);
    shared_memory_is_contiguous();
    MPI_Win_free(&window);
    an_empty_part_that_is_not_contiguous_has_no_address();
  }

  cells = own_cells;
  MPI_Win_create(cells, sizeof data, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  exercise(MPI_WIN_FLAVOR_CREATE);
  MPI_Win_free(&window);

  MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_attach(window, cells, sizeof data / 2);
  MPI_Win_attach(window, cells + CELLS / 2, sizeof data / 2);
  MPI_Get_address(cells, &first_base);
  MPI_Sendrecv(&first_base, 1, MPI_AINT, left, 0, &right_base, 1, MPI_AINT, right, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  MPI_Bcast(&first_base, 1, MPI_AINT, 0, MPI_COMM_WORLD);
  exercise(MPI_WIN_FLAVOR_DYNAMIC);
  MPI_Win_detach(window, cells);
  MPI_Win_free(&window);
  MPI_Finalize();
}
