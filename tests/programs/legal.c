// run: -n 2
// Legal, though it looks wrong. None of it may give a finding.
#include <stddef.h>
#include <sys/wait.h>

#include "check.h"

static void exchange(const void* sent, int count, MPI_Datatype sent_type, void* received, MPI_Datatype received_type) {
  MPI_Sendrecv(sent, count, sent_type, 1 - rank, 0, received, count, received_type, 1 - rank, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

static void empty_messages_need_no_buffer_and_no_common_type(void) {
  exchange(NULL, 0, MPI_INT, NULL, MPI_DOUBLE);
  MPI_Allreduce(NULL, NULL, 0, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void a_packed_struct_is_sent_from_the_bottom(void) {
  struct __attribute__((packed)) Record {
    char mark;
    double value;
  } sent = {'a', rank}, received = {0, -1};
  MPI_Datatype record;
  MPI_Datatype absolute;
  MPI_Aint address = 0;
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, offsetof(struct Record, value)},
                         (MPI_Datatype[]){MPI_CHAR, MPI_DOUBLE}, &record);
  MPI_Get_address(&sent, &address);
  MPI_Type_create_hindexed_block(1, 1, &address, record, &absolute);
  MPI_Type_commit(&record);
  MPI_Type_commit(&absolute);
  exchange(MPI_BOTTOM, 1, absolute, &received, record);
  CHECK(received.mark == 'a' && received.value == 1 - rank);
  MPI_Type_free(&record);
  MPI_Type_free(&absolute);
}

static void a_send_may_overlap_itself_and_columns_may_interleave(void) {
  int matrix[2][2] = {{rank, -1}, {-1, -1}};
  MPI_Datatype twice;
  MPI_Datatype column;
  MPI_Type_vector(2, 1, 0, MPI_INT, &twice);
  MPI_Type_vector(2, 1, 2, MPI_INT, &column);
  MPI_Type_commit(&twice);
  MPI_Type_commit(&column);
  exchange(&matrix[0][0], 1, twice, &matrix[0][1], column);
  CHECK(matrix[0][1] == 1 - rank && matrix[1][1] == 1 - rank);
  MPI_Type_free(&twice);
  MPI_Type_free(&column);
}

static void predefined_handles_from_getters_can_be_freed_or_not(void) {
  for (int frees = 0; frees < 2; frees++) {
    MPI_Group group;
    MPI_Errhandler handler;
    MPI_Group_incl(MPI_GROUP_EMPTY, 0, NULL, &group);
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
    if (frees) MPI_Group_free(&group);
    if (frees) MPI_Errhandler_free(&handler);
    CHECK(group == (frees ? MPI_GROUP_NULL : MPI_GROUP_EMPTY));
  }
}

static int use_own_handles(MPI_Comm comm, int keyval, void* value, void* state) {
  int is_found = 0;
  MPI_Comm_get_attr(comm, keyval, &state, &is_found);
  return MPI_Comm_size(comm, value);
}

static void freed_handles_work_where_they_are_still_needed(void) {
  int keyval;
  int sizes[2] = {0};
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, use_own_handles, &keyval, NULL);
  MPI_Comm_set_attr(comm, keyval, &sizes[0]);
  MPI_Comm_set_attr(MPI_COMM_SELF, keyval, &sizes[1]);
  const int copy = keyval;
  MPI_Comm_free_keyval(&keyval);
  MPI_Comm_delete_attr(MPI_COMM_SELF, copy);
  MPI_Comm_free(&comm);
  CHECK(sizes[0] == 2 && sizes[1] == 1);
}

static void add_pairs(void* in, void* inout, int* count, MPI_Datatype* type) {
  int bytes = 0;
  MPI_Type_size(*type, &bytes);
  MPI_Reduce_local(in, inout, *count * bytes / (int)sizeof(int), MPI_INT, MPI_SUM);
}

static void what_a_pending_operation_uses_can_be_freed(void) {
  int sums[2] = {rank, 5};
  MPI_Comm comm;
  MPI_Datatype pair;
  MPI_Op op;
  MPI_Request request;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  MPI_Op_create(add_pairs, 1, &op);
  MPI_Iallreduce(MPI_IN_PLACE, sums, 1, pair, op, comm, &request);
  MPI_Type_free(&pair);
  MPI_Op_free(&op);
  MPI_Comm_free(&comm);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(sums[0] == 1 && sums[1] == 10);
}

static void only_significant_arguments_are_read(void) {
  int all[2] = {7, 0};
  int sum = 1;
  const int one = 1;
  if (rank == 0) MPI_Gather(MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, all, 1, MPI_INT, 0, MPI_COMM_WORLD);
  if (rank == 1) MPI_Gather(&rank, 1, MPI_INT, NULL, -1, MPI_DATATYPE_NULL, 0, MPI_COMM_WORLD);
  MPI_Scan(rank == 0 ? MPI_IN_PLACE : &one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  CHECK(sum == rank + 1 && all[1] == (rank == 0));
  MPI_Exscan(&one, rank == 0 ? NULL : &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Reduce(&all[0], &all[rank == 0], 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  CHECK(sum == 1 && all[1] == (rank == 0 ? 14 : 0));
}

static void a_fetch_without_an_operation_goes_beside_an_accumulate(void) {
  int cell = 0;
  int seen = -1;
  const int one = 1;
  MPI_Win window;
  MPI_Win_create(&cell, sizeof cell, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  // A fence that no access follows opens no epoch.
  MPI_Win_fence(0, window);
  MPI_Win_lock_all(0, window);
  MPI_Accumulate(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, window);
  MPI_Get_accumulate(NULL, -1, MPI_DATATYPE_NULL, &seen, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_NO_OP, window);
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
  CHECK(seen == 1 || seen == 2);
}

static void a_collectives_request_is_freed_once_it_is_known_to_be_complete(void) {
  MPI_Request request;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int is_complete = 0; !is_complete;) MPI_Request_get_status(request, &is_complete, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
  CHECK(request == MPI_REQUEST_NULL);
}

static pid_t own_process;

static void a_forked_child_exits_without_finalizing(void) {
  const pid_t child = fork();
  if (child == 0) exit(0);
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static int free_the_comm(MPI_Comm comm, int keyval, void* value, void* state) {
  return MPI_Comm_free(value);
}

static void clean_up_during_finalize(MPI_Comm owner, MPI_Comm* kept) {
  int keyval;
  MPI_Comm_dup(MPI_COMM_WORLD, kept);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_the_comm, &keyval, NULL);
  MPI_Comm_set_attr(owner, keyval, kept);
  MPI_Comm_free_keyval(&keyval);
}

static void finalize_at_exit(void) {
  if (getpid() == own_process) MPI_Finalize();
}

int main(void) {
  static MPI_Comm kept[2];
  own_process = getpid();
  atexit(finalize_at_exit);
  a_forked_child_exits_without_finalizing();
  start_mpi(MPI_THREAD_SINGLE);
  empty_messages_need_no_buffer_and_no_common_type();
  a_packed_struct_is_sent_from_the_bottom();
  a_send_may_overlap_itself_and_columns_may_interleave();
  predefined_handles_from_getters_can_be_freed_or_not();
  freed_handles_work_where_they_are_still_needed();
  what_a_pending_operation_uses_can_be_freed();
  only_significant_arguments_are_read();
  a_fetch_without_an_operation_goes_beside_an_accumulate();
  a_collectives_request_is_freed_once_it_is_known_to_be_complete();
  a_forked_child_exits_without_finalizing();
  clean_up_during_finalize(MPI_COMM_SELF, &kept[0]);
  clean_up_during_finalize(MPI_COMM_WORLD, &kept[1]);
}
