"""Blocking calls of OpenMP's threads that use the same memory."""

import textwrap

import pytest
from conftest import without_sanitizers
from errmsgs.examples import check_variant, variant

pytestmark = without_sanitizers

BEGINNING = """
  int main(int argc, char **argv) {
    int level, value = 0, key, ends[2];
    volatile int flag = pipe(ends);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
"""
DEFINITIONS = """\
  #include <omp.h>
  #include <pthread.h>
  #include <threads.h>
  #include <unistd.h>
  static int succeed() { return MPI_SUCCESS; }
  #define SELF(to, from, tag) \\
    MPI_Sendrecv(from, 1, MPI_INT, 0, tag, to, 1, MPI_INT, 0, tag, MPI_COMM_SELF, MPI_STATUS_IGNORE)
"""


def in_team(name, body, **fields):
    example = BEGINNING + "    #pragma omp parallel num_threads(2)\n    {\n      int id = omp_get_thread_num(), own;"
    example += textwrap.dedent(body) + "    }\n    MPI_Comm_free_keyval(&key);\n    return MPI_Finalize();\n  }\n"
    return variant(name, "thread.buffer", example, definitions=DEFINITIONS, **fields)


def ordered_by(name, release, acquire):
    return in_team(f"an order through {name}", f"""
        if (id == 0) SELF(&own, &value, 0); // and here
      + if (id == 0) {{ {release}; }}
      + if (id == 1) {{ {acquire}; }}
        if (id == 1) SELF(&value, &id, 1); // here
    """)


def unchecked_with(name, code):
    return in_team(f"no verdict with {name}", f"""
      + {code};
        SELF(&value, &id, id); // here
    """)


ORDERS_BY_CHANCE = {
    "an atomic": "__atomic_fetch_add(&argc, 1, __ATOMIC_RELAXED)",
    "a lock of C11": "static mtx_t lock; mtx_lock(&lock), mtx_unlock(&lock)",
    "a wait for tasks": '_Pragma("omp taskwait")',
    "more tasks than lanes": 'for (int turn = 0; turn < 70; turn++) { _Pragma("omp task") usleep(1); }',
    "pthread_once": "static pthread_once_t once; pthread_once(&once, (void (*)())succeed)",
    "a dynamic schedule": '_Pragma("omp for schedule(dynamic) nowait") for (int turn = 0; turn < 2; turn++) continue',
}
SEND = "MPI_Ssend(NULL, 0, MPI_INT, 0, 9, MPI_COMM_SELF)"
RECEIVE = "MPI_Recv(NULL, 0, MPI_INT, 0, 9, MPI_COMM_SELF, MPI_STATUS_IGNORE)"
ORDERS = {
    "a message": (SEND, RECEIVE),
    "a synchronous send": (RECEIVE, SEND),
    "a probe": (SEND, f"MPI_Probe(0, 9, MPI_COMM_SELF, MPI_STATUS_IGNORE); SELF(&value, &id, 1); {RECEIVE}"),
    "a pipe": ("write(ends[1], &own, 1)", "read(ends[0], &own, 1)"),
    "an attribute": ("MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL)",
                     "for (own = 0; !own;) MPI_Comm_get_attr(MPI_COMM_SELF, key, (void *[1]){0}, &own)"),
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
    in_team("calls between two barriers", """
        #pragma omp barrier
        if (id == 0) SELF(&own, &value, 0); // and here
      + #pragma omp barrier
        if (id == 1) SELF(&value, &id, 1); // here
        #pragma omp barrier
    """),
    in_team("an order through a task and a barrier", """
        if (id == 0) {
      +   #pragma omp task
          SELF(&own, &value, 0); // and here
        }
      + #pragma omp barrier
        if (id == 1) SELF(&value, &id, 1); // here
        #pragma omp task
        usleep(1);
        #pragma omp barrier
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
    *(unchecked_with(name, code) for name, code in ORDERS_BY_CHANCE.items()),
    in_team("short messages", """
        static int cells[3];
        MPI_Sendrecv(&id, 1, MPI_INT, 0, id, // here
      -              cells, 2, MPI_INT, 0, id, MPI_COMM_SELF, MPI_STATUS_IGNORE);
      +              cells + id, 2, MPI_INT, 0, id, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    """),
    in_team("an order through a partition", """
        static MPI_Request requests[2];
        static int sent, received;
        #pragma omp single
        {
          MPI_Psend_init(&sent, 1, 1, MPI_INT, 0, 9, MPI_COMM_SELF, MPI_INFO_NULL, &requests[0]);
          MPI_Precv_init(&received, 1, 1, MPI_INT, 0, 9, MPI_COMM_SELF, MPI_INFO_NULL, &requests[1]);
          MPI_Startall(2, requests);
        }
        if (id == 0) SELF(&own, &value, 0); // and here
        if (id == 0) MPI_Pready(0, requests[0]);
      + if (id == 1) MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        if (id == 1) SELF(&value, &id, 1); // here
        #pragma omp barrier
        if (id == 0) MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        if (id == 0) MPI_Request_free(&requests[0]), MPI_Request_free(&requests[1]);
    """),
    variant("Fortran's locks", "thread.buffer", language="fortran", definitions="", example="""
  program example
    use mpi_f08
    use omp_lib
    integer :: level, value
    integer(omp_lock_kind) :: lock
    call MPI_Init_thread(MPI_THREAD_MULTIPLE, level)
    call omp_init_lock(lock)
    !$omp parallel num_threads(2)
+   call omp_set_lock(lock)
    call MPI_Sendrecv(level, 1, MPI_INTEGER, 0, 0, value, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE) ! here
+   call omp_unset_lock(lock)
    !$omp end parallel
    call MPI_Finalize()
  end program
"""),
    in_team("the initializer of a static variable", language="cpp", body="""
      - SELF(&value, &id, id); // here
      + static int once = SELF(&value, &id, id);
      + SELF(&own, &value, id);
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
