"""How long a freed block stays in quarantine, where a rank has many threads."""

from conftest import without_sanitizers

pytestmark = without_sanitizers

PROGRAM = """
#include <malloc.h>
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
static void *volatile block;
static pthread_barrier_t all_alive;
static void free_others(int count) {
  for (int index = 0; index < count; index++) {
    void *volatile other = malloc(8);
    free(other);
  }
}
static void *free_block(void *unused) { free(block); return unused; }
static void destroy(void *value) { free(value); }
static void *leave_block_to_key(void *unused) {
  pthread_key_t key;
  pthread_key_create(&key, destroy);
  pthread_setspecific(key, block);
  free_others(1);
  return unused;
}
static void *free_one(void *unused) { free_others(1); return unused; }
static void *free_4_mib(void *unused) {
  void *volatile other = malloc(4 << 20);
  free(other);
  return unused;
}
static void *free_many(void *unused) {
  free_others(600);
  pthread_barrier_wait(&all_alive);
  return unused;
}
static void run_threads(int count, void *(*work)(void *)) {
  pthread_t threads[count];
  pthread_barrier_init(&all_alive, NULL, count);
  for (int index = 0; index < count; index++) pthread_create(threads + index, NULL, work, NULL);
  for (int index = 0; index < count; index++) pthread_join(threads[index], NULL);
  pthread_barrier_destroy(&all_alive);
}
int main(void) {
  int provided;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  block = malloc(8);
  STEPS
  MPI_Bcast(block, 8, MPI_CHAR, 0, MPI_COMM_SELF);
  MPI_Finalize();
}
"""


def run_steps(workspace, steps):
    return workspace.run(workspace.build(PROGRAM.replace("STEPS", steps), "-pthread"))


def function_that_freed(result):
    assert result.ids == ["buffer.freed"], result.stderr
    [freed] = [location for location in result.findings[0]["locations"] if location["role"] == "freed"]
    return freed["stack"][0]["function"]


def test_other_threads_do_not_evict_a_block(workspace):
    assert function_that_freed(run_steps(workspace, "free(block); run_threads(40, free_many);")) == "main"


def test_other_threads_leave_a_live_block_alone(workspace):
    run_steps(workspace, "run_threads(40, free_many);").assert_clean()


def test_later_threads_do_not_evict_the_block_of_one_that_has_ended(workspace):
    steps = "run_threads(1, free_block); for (int round = 0; round < 20; round++) run_threads(40, free_many);"
    assert function_that_freed(run_steps(workspace, steps)) == "free_block"


def test_threads_that_have_ended_hold_a_bounded_amount_of_memory(workspace):
    steps = """
        for (int round = 0; round < 100; round++) run_threads(1, free_one);
        for (int round = 0; round < 100; round++) run_threads(1, free_4_mib);
        if ((mallinfo2().hblkhd + mallinfo2().uordblks) >> 20 > 100) abort();"""
    run_steps(workspace, steps).assert_clean()


def test_threads_that_have_ended_leave_room_for_new_ones(workspace):
    steps = "for (int round = 0; round < 1100; round++) run_threads(1, free_one); run_threads(1, free_block);"
    assert function_that_freed(run_steps(workspace, steps)) == "free_block"


def test_a_block_that_a_key_destructor_frees_is_quarantined(workspace):
    assert function_that_freed(run_steps(workspace, "run_threads(1, leave_block_to_key);")) == "destroy"
