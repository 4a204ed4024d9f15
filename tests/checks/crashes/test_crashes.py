"""Ranks that are killed by a signal."""

import json
import os

import pytest
from conftest import execute, without_sanitizers
from errmsgs.examples import check_variant, variant


def crash(name, example, status=139, finding="exit.signal", says=(), ranks=1, marks=()):
    return variant(name, finding, example, ranks, says, marks, status=status, definitions="""
  #include <pthread.h>
  #include <signal.h>
  #include <sys/mman.h>
  #include <sys/wait.h>
  #include <unistd.h>
""")


VARIANTS = [
    crash("a bad pointer on one rank", ranks=3, says=["at address 0x40", "last MPI calls of rank 1", "MPI_Barrier "],
          example="""
  MPI_Barrier(MPI_COMM_WORLD);
- if (rank == 1) *(volatile int *)(64L * rank) = 0; // here
"""),
    crash("an argument that cannot be written", says=["in the work of MPI_Comm_size"], example="""
- int *data = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
+ int *data = mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  MPI_Comm_size(MPI_COMM_WORLD, data); // here
"""),
    crash("the buffer of a receive, while the rank does something else", says=["work of MPI_Irecv"], ranks=2,
          example="""
  int *data = mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0) MPI_Irecv(data, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request); // here
- if (rank == 0) mprotect(data, 4096, PROT_READ);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) usleep(100000);
  if (rank == 1) MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
"""),
    crash("an array that is too large for main", finding="exit.stack-overflow", example="""
- int main(void) { double grid[1L << 27]; MPI_Init(NULL, NULL); // here
+ int main(void) { double grid[1L << 7]; MPI_Init(NULL, NULL);
    MPI_Bcast(grid, 0, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    MPI_Finalize();
  }
"""),
    crash("a call through a null pointer", example="""
- int (*volatile function)(void) = NULL;
+ int (*volatile function)(void) = rand;
  function(); // here
"""),
    crash("an abort inside the allocator", status=134, marks=without_sanitizers, example="""
  char *volatile first = malloc(5000), *second = malloc(5000);
  free(first);
- free(first); // here
  free(second);
"""),
    crash("a crash after MPI_Finalize", status=134, example="""
  MPI_Finalize();
- abort(); // here
  return 0;
"""),
    crash("an overflow on a thread that has called MPI", finding="exit.stack-overflow", example="""
- int depth(int level) { return level == -1 ? 0 : 1 + depth(level + 1); } // here
+ int depth(int level) { return level == 10 ? 0 : 1 + depth(level + 1); }

  void *work(void *unused) {
    MPI_Barrier(MPI_COMM_WORLD);
    depth(0);
    return NULL;
  }

  int main(void) {
    pthread_t thread;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &(int){0});
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    MPI_Finalize();
  }
"""),
    crash("not that of a forked child", status=134, example="""
  if (fork() == 0) abort();
  wait(NULL);
- abort(); // here
"""),
]


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_variant(workspace, entry, says):
    check_variant(workspace, entry, says)


@pytest.mark.parametrize("steps", ["handle(); MPI_Init(NULL, NULL);", "MPI_Init(NULL, NULL); handle();"])
def test_a_signal_that_the_program_handles_stays_its_own(workspace, steps):
    result = workspace.run(workspace.build(f"""
        #include <mpi.h>
        #include <signal.h>
        static volatile int caught;
        static void count(int number) {{ caught++; }}
        static void handle(void) {{ signal(SIGSEGV, count); }}
        int main(void) {{ {steps} raise(SIGSEGV); raise(SIGSEGV); MPI_Finalize(); return caught != 2; }}"""))
    result.assert_clean()


def test_the_report_of_a_program_that_was_started_alone_is_there_when_it_has_died(workspace):
    report = workspace.folder / "alone.json"
    ran = execute(workspace.build_body("abort();"), env=os.environ | {"STRICTMPI_REPORT": str(report)})
    written = json.loads(report.read_text())
    assert (ran.returncode, written["run"]["exit_status"]) == (-6, 134)
    [finding] = written["findings"]
    assert [call["call"] for call in finding["history"]] == ["MPI_Comm_rank", "MPI_Init"]
