"""Loops under -fsanitize=mpi: the shortcuts miss no pending buffer, and the threads of an operation meet none."""

import pytest
from conftest import without_sanitizers
from errmsgs.examples import check_variant, variant


def sweep(loop):
    return f"""
  double *cells;
  MPI_Win win;
  MPI_Request request;
  MPI_Win_allocate(4000 * sizeof *cells, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win);
  MPI_Irecv(&cells[2001], 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &request); // and here
+ MPI_Cancel(&request), MPI_Wait(&request, MPI_STATUS_IGNORE);
  for ({loop}) cells[index] = 1; // here
- MPI_Cancel(&request), MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Win_free(&win);
"""


VARIANTS = [
    variant("upwards", "buffer.accessed", sweep("int index = 0; index < 4000; index++")),
    variant("downwards", "buffer.accessed", sweep("int index = 3999; index >= 0; index--")),
    variant("at a stride", "buffer.accessed", sweep("int index = 0; index < 4000; index += 3")),
    variant("across the end of a page", "buffer.accessed", """
  typedef struct __attribute__((packed)) { long value; } Unaligned;
  char *pages = aligned_alloc(4096, 8192);
  MPI_Request request;
  MPI_Irecv(pages + 4096, 8, MPI_CHAR, 0, 0, MPI_COMM_SELF, &request); // and here
- ((Unaligned *)(pages + 4089))->value = 1; // here
+ ((Unaligned *)(pages + 4088))->value = 1;
  MPI_Cancel(&request), MPI_Wait(&request, MPI_STATUS_IGNORE);
  free(pages);
"""),
]


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_variant(workspace, entry, says):
    check_variant(workspace, entry, says)


@without_sanitizers
@pytest.mark.parametrize("reduction", [
    "MPI_Allreduce(own, all, 1000, MPI_INT, op, MPI_COMM_WORLD)",
    "MPI_Iallreduce(own, all, 1000, MPI_INT, op, MPI_COMM_WORLD, &request), MPI_Wait(&request, MPI_STATUS_IGNORE)",
])
def test_an_operation_may_share_its_work_among_threads(workspace, reduction):
    program = workspace.build(f"""
#include <mpi.h>
static int own[1000], all[1000];
static void add(void *in, void *inout, int *length, MPI_Datatype *type) {{
#pragma omp parallel for num_threads(2)
  for (int index = 0; index < *length; index++) ((int *)inout)[index] += ((int *)in)[index];
}}
int main(void) {{
  int provided;
  MPI_Op op;
  MPI_Request request;
  MPI_Init_thread(0, 0, MPI_THREAD_FUNNELED, &provided);
  MPI_Op_create(add, 1, &op);
  {reduction};
  MPI_Op_free(&op);
  MPI_Finalize();
}}""", "-fopenmp", "-fsanitize=mpi")
    workspace.run("-n", 2, program).assert_clean()
