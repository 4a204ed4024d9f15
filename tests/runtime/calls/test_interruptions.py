"""Calls from signal handlers, and those that any thread may make at any time."""

import pytest

WITH_HANDLER = """
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
static volatile sig_atomic_t signals;
static void handle(int number) {{ int value; (void)number; (void)value; {handler} signals++; }}
int main(void) {{
  int rank, sum;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  sigaction(SIGALRM, &(struct sigaction){{.sa_handler = handle}}, 0);
  if (rank == 0) setitimer(ITIMER_REAL, &(struct itimerval){{{{0, 200}}, {{0, 20000}}}}, 0);
  for (int is_done = 0; !is_done; MPI_Bcast(&is_done, 1, MPI_INT, 0, MPI_COMM_WORLD)) {{
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    is_done = signals > 500;
  }}
  signal(SIGALRM, SIG_IGN);
  MPI_Finalize();
}}
"""


@pytest.mark.parametrize("handler", ["MPI_Wtime();", "MPI_Comm_rank(MPI_COMM_WORLD, &value); MPI_Finalized(&value);"])
def test_a_handler_asks_while_its_thread_communicates(workspace, handler):
    workspace.run("-n", 2, workspace.build(WITH_HANDLER.format(handler=handler))).assert_clean()


def test_a_handler_aborts_while_its_thread_communicates(workspace):
    result = workspace.run("-n", 2, workspace.build(WITH_HANDLER.format(handler="MPI_Abort(MPI_COMM_WORLD, 9);")))
    assert (result.status, result.ids) == (9, ["exit.abort"]), result.stderr


ASKING_THREAD = """
#include <mpi.h>
#include <atomic>
#include <thread>
int main() {{
  int provided;
  std::atomic<long> questions = 0;
  MPI_Init_thread(nullptr, nullptr, {level}, &provided);
  std::jthread asker([&](std::stop_token token) {{
    for (int flag, minor; !token.stop_requested(); ++questions) {{
      MPI_Initialized(&flag);
      MPI_Finalized(&flag);
      MPI_Get_version(&flag, &minor);
    }}
  }});
  for (int round = 0; round < 20000 || questions < 20000; ++round) MPI_Barrier(MPI_COMM_SELF);
  MPI_Finalize();
}}
"""


@pytest.mark.parametrize("level", ["MPI_THREAD_FUNNELED", "MPI_THREAD_SERIALIZED"])
def test_another_thread_may_always_ask_for_the_state(workspace, level):
    program = workspace.build(ASKING_THREAD.format(level=level), "-std=c++20", "-pthread", suffix=".cpp")
    workspace.run(program).assert_clean()
