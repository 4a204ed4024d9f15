// run: -n 3
// Long waits that are no deadlock.

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

#include "check.h"

// Far longer than it takes to prove a deadlock.
static void dawdle(void) {
  usleep(400000);
}

static void send_to(int other) {
  MPI_Ssend(NULL, 0, MPI_INT, other, 0, MPI_COMM_WORLD);
}

static void receive_from(int other) {
  MPI_Recv(NULL, 0, MPI_INT, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void a_wildcard_that_a_slow_rank_answers(void) {
  if (rank == 0) {
    receive_from(MPI_ANY_SOURCE);
    send_to(1);
  } else if (rank == 1) {
    receive_from(0);
  } else {
    dawdle();
    send_to(0);
  }
}

// Rank 1 is stopped inside a receive, with the message that ends it in its inbox.
static void a_stopped_rank(void) {
  int pid = getpid();
  MPI_Bcast(&pid, 1, MPI_INT, 1, MPI_COMM_WORLD);
  if (rank == 2) {
    dawdle();
    kill(pid, SIGSTOP);
    send_to(0);
    dawdle();
    kill(pid, SIGCONT);
  } else if (rank == 0) {
    receive_from(2);
    send_to(1);
  } else {
    receive_from(0);
  }
}

static sem_t go;

static void* send_when_woken(void* unused) {
  while (sem_wait(&go) != 0) {
  }
  send_to((rank + 1) % size);
  return unused;
}

static void* wake_later(void* unused) {
  dawdle();
  sem_post(&go);
  return unused;
}

static void wake_now(int signal_number) {
  sem_post(&go);
}

static void a_thread_that_sends_later(void) {
  pthread_t threads[2];
  pthread_create(&threads[0], NULL, send_when_woken, NULL);
  pthread_create(&threads[1], NULL, wake_later, NULL);
  receive_from((rank + size - 1) % size);
  for (int which = 0; which < 2; which++) pthread_join(threads[which], NULL);
}

static void a_thread_that_a_signal_wakes(void) {
  pthread_t thread;
  signal(SIGALRM, wake_now);
  ualarm(400000, 0);
  pthread_create(&thread, NULL, send_when_woken, NULL);
  receive_from((rank + size - 1) % size);
  pthread_join(thread, NULL);
  signal(SIGALRM, SIG_DFL);
}

// All have started it, so rank 1 waits for the slow rank's data, and not for rank 0.
static void a_collective_that_a_slow_rank_has_started(void) {
  static int data[5000];
  MPI_Request request;
  MPI_Ibcast(data, LENGTH(data), MPI_INT, 2, MPI_COMM_WORLD, &request);
  if (rank == 2) dawdle();
  if (rank == 0) receive_from(1);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (rank == 1) send_to(0);
}

static void a_lock_that_a_slow_rank_holds(void) {
  MPI_Win window;
  MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  if (rank == 2) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 2) dawdle();
  if (rank == 1) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
  if (rank != 0) MPI_Win_unlock(0, window);
  MPI_Win_free(&window);
}

int main(void) {
  static void (*const tests[])(void) = {a_wildcard_that_a_slow_rank_answers,
                                        a_stopped_rank,
                                        a_thread_that_sends_later,
                                        a_thread_that_a_signal_wakes,
                                        a_collective_that_a_slow_rank_has_started,
                                        a_lock_that_a_slow_rank_holds};
  start_mpi(MPI_THREAD_MULTIPLE);
  sem_init(&go, 0, 0);
  for (int which = 0; which < LENGTH(tests); which++) {
    tests[which]();
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Finalize();
}
