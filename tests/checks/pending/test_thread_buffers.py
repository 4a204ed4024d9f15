"""Blocking calls of OpenMP's threads that use the same memory."""

import textwrap

import pytest
from conftest import without_sanitizers
from errmsgs.examples import check_variant, variant

pytestmark = without_sanitizers

BEGINNING = """
  int main(int argc, char **argv) {
    int level, value = 0, ends[2];
    volatile int flag = pipe(ends);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
"""
DEFINITIONS = """\
  #include <omp.h>
  #include <unistd.h>
  static int succeed() { return MPI_SUCCESS; }
  #define SELF(to, from, tag) \\
    MPI_Sendrecv(from, 1, MPI_INT, 0, tag, to, 1, MPI_INT, 0, tag, MPI_COMM_SELF, MPI_STATUS_IGNORE)
"""


def in_team(name, body, **fields):
    example = BEGINNING + "    #pragma omp parallel num_threads(2)\n    {\n      int id = omp_get_thread_num(), own;"
    example += textwrap.dedent(body) + "    }\n    return MPI_Finalize();\n  }\n"
    return variant(name, "thread.buffer", example, definitions=DEFINITIONS, **fields)


def ordered_by(name, release, acquire):
    return in_team(f"an order through {name}", f"""
        if (id == 0) SELF(&own, &value, 0); // and here
      + if (id == 0) {{ {release}; }}
      + if (id == 1) {{ {acquire}; }}
        if (id == 1) SELF(&value, &id, 1); // here
    """)


SEND = "MPI_Ssend(NULL, 0, MPI_INT, 0, 9, MPI_COMM_SELF)"
RECEIVE = "MPI_Recv(NULL, 0, MPI_INT, 0, 9, MPI_COMM_SELF, MPI_STATUS_IGNORE)"
ORDERS = {
    "a message": (SEND, RECEIVE),
    "a synchronous send": (RECEIVE, SEND),
    "a probe": (SEND, f"MPI_Probe(0, 9, MPI_COMM_SELF, MPI_STATUS_IGNORE); SELF(&value, &id, 1); {RECEIVE}"),
    "a pipe": ("write(ends[1], &own, 1)", "read(ends[0], &own, 1)"),
    "a volatile flag": ("flag = 1", "while (!flag) continue"),
}
VARIANTS = [
    in_team("calls that are far apart in time", """
        usleep(20000 * id);
      + #pragma omp critical
        SELF(&value, &id, id); // here
    """),
    in_team("a send and a receive", """
        if (id == 0) SELF(&own, &value, 0); // and here
      + #pragma omp barrier
        if (id == 1) SELF(&value, &id, 1); // here
    """),
    in_team("a reader on each thread", """
      - SELF(&value, &id, id); // here
      + SELF(&own, &value, id);
    """),
    *(ordered_by(name, *calls) for name, calls in ORDERS.items()),
    in_team("an order through a generalized request", """
        static MPI_Request request, copy;
        #pragma omp single
        MPI_Grequest_start(succeed, succeed, succeed, NULL, &request), copy = request;
        if (id == 0) SELF(&own, &value, 0); // and here
        if (id == 0) MPI_Grequest_complete(copy);
      + if (id == 1) MPI_Wait(&request, MPI_STATUS_IGNORE);
        if (id == 1) SELF(&value, &id, 1); // here
      - if (id == 1) MPI_Wait(&request, MPI_STATUS_IGNORE);
    """),
    in_team("heap blocks that are reused", """
        for (int turn = 0; turn < 1500; turn++) {
          int *block = malloc(200000);
      -   SELF(&value, &id, id); // here
      +   SELF(block, &id, id);
          free(block);
        }
    """),
    in_team("tasks with their thread's memory", """
        static int of_thread[2];
      - SELF(&of_thread[0], &id, id); // here
        #pragma omp barrier
        for (int turn = 0; turn < 8; turn++) {
          #pragma omp task
          SELF(&of_thread[omp_get_thread_num()], &turn, omp_get_thread_num());
        }
    """),
]


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_variant(workspace, entry, says):
    check_variant(workspace, entry, says)
