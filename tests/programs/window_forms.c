// run: -n 2
// One-sided operations with large counts and requests, and what a window has besides its memory.
#include <string.h>

#include "check.h"

static MPI_Win window;
static MPI_Request request;
static int other;
static int fetched;
static int deletions;
static int handled_code;

static int count_deletion(MPI_Win owner, int keyval, void* value, void* state) {
  deletions++;
  return MPI_SUCCESS;
}

static void note_code(MPI_Win* owner, int* code, ...) {
  handled_code = *code;
}

// Completes the last access, after which the other rank's cell is `now`. Any fetch has found `before`.
static void settle(int before, int now) {
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Win_flush_all(window);
  CHECK(fetched == before);
  MPI_Get_c(&fetched, 1, MPI_INT, other, 0, 1, MPI_INT, window);
  MPI_Win_flush_local_all(window);
  CHECK(fetched == now);
  fetched = 0;
}

static void access_in_each_form(const int* cell) {
  static const int one = 1;
  request = MPI_REQUEST_NULL;
  MPI_Win_lock_all(0, window);
  MPI_Put_c(&other, 1, MPI_INT, other, 0, 1, MPI_INT, window);
  settle(0, other);
  MPI_Rput_c(&one, 1, MPI_INT, other, 0, 1, MPI_INT, window, &request);
  settle(0, 1);
  MPI_Accumulate_c(&one, 1, MPI_INT, other, 0, 1, MPI_INT, MPI_SUM, window);
  settle(0, 2);
  MPI_Raccumulate(&one, 1, MPI_INT, other, 0, 1, MPI_INT, MPI_SUM, window, &request);
  settle(0, 3);
  MPI_Raccumulate_c(&one, 1, MPI_INT, other, 0, 1, MPI_INT, MPI_SUM, window, &request);
  settle(0, 4);
  MPI_Get_accumulate_c(&one, 1, MPI_INT, &fetched, 1, MPI_INT, other, 0, 1, MPI_INT, MPI_SUM, window);
  settle(4, 5);
  MPI_Rget_accumulate(&one, 1, MPI_INT, &fetched, 1, MPI_INT, other, 0, 1, MPI_INT, MPI_SUM, window, &request);
  settle(5, 6);
  MPI_Rget_accumulate_c(&one, 1, MPI_INT, &fetched, 1, MPI_INT, other, 0, 1, MPI_INT, MPI_SUM, window, &request);
  settle(6, 7);
  MPI_Rget_c(&fetched, 1, MPI_INT, other, 0, 1, MPI_INT, window, &request);
  settle(7, 7);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_sync(window);
  CHECK(*cell == 7);
  MPI_Win_unlock_all(window);
}

static void waiting_ends_an_exposure(const int* cell) {
  MPI_Group all;
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_get_group(window, &all);
  MPI_Win_post(all, 0, window);
  MPI_Win_start(all, 0, window);
  MPI_Put(&rank, 1, MPI_INT, other, 0, 1, MPI_INT, window);
  MPI_Win_complete(window);
  MPI_Win_wait(window);
  CHECK(*cell == other);
  MPI_Group_free(&all);
}

static void it_has_a_name_and_hints(void) {
  char text[MPI_MAX_OBJECT_NAME];
  int length = 0;
  MPI_Win_set_name(MPI_Win_fromint(MPI_Win_toint(window)), "halo");
  MPI_Win_get_name(window, text, &length);
  CHECK(strcmp(text, "halo") == 0);

  MPI_Info info;
  int is_set = 0;
  MPI_Win_get_info(window, &info);
  MPI_Info_set(info, "accumulate_ordering", "none");
  MPI_Win_set_info(window, info);
  MPI_Info_free(&info);
  MPI_Win_get_info(window, &info);
  MPI_Info_get(info, "accumulate_ordering", sizeof text - 1, text, &is_set);
  CHECK(is_set && strcmp(text, "none") == 0);
  MPI_Info_free(&info);
}

static void it_has_attributes_and_a_handler(void) {
  int keyval = MPI_KEYVAL_INVALID;
  MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, count_deletion, &keyval, NULL);
  MPI_Win_set_attr(window, keyval, &other);
  MPI_Win_delete_attr(window, keyval);
  MPI_Win_free_keyval(&keyval);
  CHECK(deletions == 1 && keyval == MPI_KEYVAL_INVALID);

  MPI_Errhandler made;
  MPI_Errhandler found;
  MPI_Win_create_errhandler(note_code, &made);
  MPI_Win_set_errhandler(window, MPI_Errhandler_fromint(MPI_Errhandler_toint(made)));
  MPI_Win_get_errhandler(window, &found);
  MPI_Win_call_errhandler(window, MPI_ERR_OTHER);
  CHECK(found == made && handled_code == MPI_ERR_OTHER);
  MPI_Errhandler_free(&made);
  MPI_Errhandler_free(&found);
}

static void use_and_free(const int* cell) {
  access_in_each_form(cell);
  waiting_ends_an_exposure(cell);
  MPI_Win_free(&window);
}

int main(void) {
  start_mpi(MPI_THREAD_SINGLE);
  other = 1 - rank;
  int own = 0;
  MPI_Win_create_c(&own, sizeof own, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  it_has_a_name_and_hints();
  it_has_attributes_and_a_handler();
  use_and_free(&own);

  int* cell = NULL;
  MPI_Win_allocate_c(sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &cell, &window);
  use_and_free(cell);

  if (is_on_one_host()) {
    int* first = NULL;
    MPI_Aint bytes = 0;
    MPI_Aint unit = 0;
    MPI_Win_allocate_shared_c(sizeof(int), 2, MPI_INFO_NULL, MPI_COMM_WORLD, &cell, &window);
    MPI_Win_shared_query_c(window, 0, &bytes, &unit, &first);
    CHECK(bytes == sizeof(int) && unit == 2 && first + rank == cell);
    use_and_free(cell);
  }
  MPI_Finalize();
}
