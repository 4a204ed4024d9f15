// run: -n 2
// run: -n 2 --single-copy no
// clock rate: 4
// What must get done while the other rank computes outside MPI.
#include "check.h"

enum { LARGE = 1 << 18, MANY = 20000 };

static int data[LARGE];
static MPI_Request requests[MANY];

static void fill(int first) {
  for (int index = 0; index < LARGE; index++) data[index] = first + index;
}

static void check_filled(int count, int first) {
  for (int index = 0; index < count; index++) CHECK(data[index] == first + index);
}

static void standard_send_is_held_until_it_is_matched(SharedFlag flag) {
  int is_done = 0;
  if (rank == 0) {
    MPI_Isend(data, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, requests);
    MPI_Test(requests, &is_done, MPI_STATUS_IGNORE);
    CHECK(!is_done);
    raise_flag(flag);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
  } else {
    await_flag(flag);
    MPI_Recv(data, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

static void held_sends_are_released_with_their_data(SharedFlag flag) {
  enum { SENDS = 400 };
  for (int round = 0; round < SENDS; round++) {
    const int count = round % 2 == 0 ? LARGE / 8 : 1;
    if (rank == 0) {
      fill(round);
      MPI_Send(data, count, MPI_INT, 1, 0, MPI_COMM_WORLD);
    } else {
      await_flag(flag);
      MPI_Recv(data, count, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      check_filled(count, round);
    }
  }
  raise_flag(flag);
}

static void a_polled_send_is_released_by_the_clock(SharedFlag flag) {
  int is_done = 0;
  if (rank == 0) {
    MPI_Isend(data, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, requests);
    MPI_Test(requests, &is_done, MPI_STATUS_IGNORE);
    // At the clock rate above, this is longer than a send is held.
    usleep(20000);
    // Two tests of a released send answer "not yet".
    for (int tests = 0; tests < 3 && !is_done; tests++) MPI_Test(requests, &is_done, MPI_STATUS_IGNORE);
    CHECK(is_done);
    raise_flag(flag);
  } else {
    await_flag(flag);
    MPI_Recv(data, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

static void posted_receive_completes_a_synchronous_send(SharedFlag flag) {
  fill(rank == 0 ? 5 : 0);
  if (rank == 1) MPI_Irecv(data, LARGE, MPI_INT, 0, 0, MPI_COMM_WORLD, requests);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) {
    MPI_Ssend(data, LARGE, MPI_INT, 1, 0, MPI_COMM_WORLD);
    raise_flag(flag);
  } else {
    await_flag(flag);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    check_filled(LARGE, 5);
  }
}

static void peer_that_had_nothing_to_answer_is_still_served(SharedFlag flag) {
  enum { UNEXPECTED = 20 };
  if (rank == 1) MPI_Irecv(&data[UNEXPECTED], 1, MPI_INT, 0, 1, MPI_COMM_WORLD, requests);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) {
    await_flag(flag);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    for (int index = 0; index < UNEXPECTED; index++)
      MPI_Recv(data, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return;
  }
  int is_done = 0;
  for (int index = 0; index < UNEXPECTED; index++) {
    MPI_Issend(data, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &requests[index]);
    MPI_Test(&requests[index], &is_done, MPI_STATUS_IGNORE);
    CHECK(!is_done);
    usleep(3000);
  }
  MPI_Issend(data, 1, MPI_INT, 1, 1, MPI_COMM_WORLD, &requests[UNEXPECTED]);
  while (!is_done) MPI_Test(&requests[UNEXPECTED], &is_done, MPI_STATUS_IGNORE);
  raise_flag(flag);
  MPI_Waitall(UNEXPECTED, requests, MPI_STATUSES_IGNORE);
}

static void sends_beyond_the_queue_arrive_in_order(SharedFlag flag) {
  if (rank == 0) {
    fill(0);
    for (int index = 0; index < MANY; index++)
      MPI_Isend(&data[index], 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &requests[index]);
    await_flag(flag);
    MPI_Waitall(MANY, requests, MPI_STATUSES_IGNORE);
  } else {
    usleep(50000);
    for (int index = 0; index < MANY; index++)
      MPI_Recv(&data[index], 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    check_filled(MANY, 0);
    raise_flag(flag);
  }
}

static void cancelled_send_completes(SharedFlag flag) {
  if (rank == 1) return await_flag(flag);
  MPI_Issend(data, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Isend(data, LARGE, MPI_INT, 1, 0, MPI_COMM_WORLD, &requests[1]);
  for (int which = 1; which >= 0; which--) {
    MPI_Status status;
    int is_cancelled = 0;
    MPI_Cancel(&requests[which]);
    MPI_Wait(&requests[which], &status);
    MPI_Test_cancelled(&status, &is_cancelled);
    CHECK(is_cancelled);
  }
  raise_flag(flag);
}

static void passive_target_is_served(SharedFlag flag) {
  MPI_Win window;
  fill(1000 * rank);
  MPI_Win_create(data, sizeof data, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  if (rank == 0) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
    MPI_Rget(data, LARGE, MPI_INT, 1, 0, LARGE, MPI_INT, window, requests);
    for (int is_done = 0; !is_done; usleep(1000)) MPI_Test(requests, &is_done, MPI_STATUS_IGNORE);
    check_filled(LARGE, 1000);
    fill(7);
    MPI_Put(data, LARGE, MPI_INT, 1, 0, LARGE, MPI_INT, window);
    MPI_Win_unlock(1, window);
    raise_flag(flag);
  }
  await_flag(flag);
  MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, window);
  check_filled(LARGE, 7);
  MPI_Win_unlock(rank, window);
  MPI_Win_free(&window);
}

int main(void) {
  static void (*const tests[])(SharedFlag) = {standard_send_is_held_until_it_is_matched,
                                              held_sends_are_released_with_their_data,
                                              a_polled_send_is_released_by_the_clock,
                                              posted_receive_completes_a_synchronous_send,
                                              peer_that_had_nothing_to_answer_is_still_served,
                                              sends_beyond_the_queue_arrive_in_order,
                                              cancelled_send_completes,
                                              passive_target_is_served};
  start_mpi(MPI_THREAD_SINGLE);
  for (int which = 0; which < LENGTH(tests); which++) {
    tests[which](make_shared_flag());
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Finalize();
}
