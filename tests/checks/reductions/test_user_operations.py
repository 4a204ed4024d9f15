"""User-defined operations that are wrong, and correct ones that look wrong."""

import pytest
from conftest import HAS_SANITIZERS
from errmsgs.examples import check_variant, variant

is_tried = pytest.mark.skipif(HAS_SANITIZERS, reason="operations are not tried in a process with a sanitizer")

VARIANTS = [
    variant("two functions", "op.differs", ranks=2, definitions="""
  static void add(void *in, void *inout, int *length, MPI_Datatype *type) {
    for (int index = 0; index < *length; index++) ((int *)inout)[index] += ((int *)in)[index];
  }
  static void multiply(void *in, void *inout, int *length, MPI_Datatype *type) {
    for (int index = 0; index < *length; index++) ((int *)inout)[index] *= ((int *)in)[index];
  }
""", example="""
  MPI_Op op;
  int all;
- MPI_Op_create(rank == 0 ? add : multiply, 1, &op);
+ MPI_Op_create(rank >= 0 ? add : multiply, 1, &op);
  MPI_Allreduce(&rank, &all, 1, MPI_INT, op, MPI_COMM_WORLD); // here
  MPI_Op_free(&op);
"""),
    variant("a tie that keeps the first operand", "op.not-commutative", ranks=2, marks=is_tried, definitions="""
  static void keep_larger(void *in, void *inout, int *length, MPI_Datatype *type) {
    int (*left)[2] = in, (*right)[2] = inout;
    for (int index = 0; index < *length; index++) {
      if (left[index][0] < right[index][0]) continue;
      right[index][0] = left[index][0];
      right[index][1] = left[index][1];
    }
  }
""", example="""
  MPI_Op op;
- int own[2] = {5, rank}, best[2];
+ int own[2] = {5 + rank, rank}, best[2];
  MPI_Op_create(keep_larger, 1, &op);
  MPI_Allreduce(own, best, 1, MPI_2INT, op, MPI_COMM_WORLD); // here
  MPI_Op_free(&op);
"""),
    variant("after more equal operands than there are trials", "op.not-commutative", ranks=2, marks=is_tried,
            definitions="""
  #define FOUR_TIMES(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
  static void combine(void *in, void *inout, int *length, MPI_Datatype *type) {
    for (int index = 0; index < *length; index++) ((int *)inout)[index] += 2 * ((int *)in)[index];
  }
""", example="""
  MPI_Op op;
  int same = 1, all;
- MPI_Op_create(combine, 1, &op);
+ MPI_Op_create(combine, 0, &op);
  FOUR_TIMES(FOUR_TIMES(FOUR_TIMES(MPI_Allreduce(&same, &all, 1, MPI_INT, op, MPI_COMM_WORLD))));
  MPI_Allreduce(&rank, &all, 1, MPI_INT, op, MPI_COMM_WORLD); // here
  MPI_Op_free(&op);
"""),
    variant("a difference of equal operands", "op.not-associative", ranks=2, marks=is_tried, definitions="""
  static double sign = 1;
  static void combine(void *in, void *inout, int *length, MPI_Datatype *type) {
    double *left = in, *right = inout;
    for (int index = 0; index < *length; index++) right[index] = left[index] + sign * right[index];
  }
""", example="""
  MPI_Op op;
  double same = 3, all;
- sign = -1;
  MPI_Op_create(combine, 1, &op);
  MPI_Allreduce(&same, &all, 1, MPI_DOUBLE, op, MPI_COMM_WORLD); // here
  MPI_Op_free(&op);
"""),
]


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_variant(workspace, entry, says):
    check_variant(workspace, entry, says)


def test_trials_leave_no_trace_and_do_not_blame_rounding(workspace):
    program = workspace.build("""
        #include <mpi.h>
        #include <stdio.h>
        static int elements;
        static void blend(void *in, void *inout, int *length, MPI_Datatype *type) {
          double *left = in, *right = inout;
          for (int index = 0; index < *length; index++) right[index] += (left[index] - right[index]) / 2;
          elements += *length;
          puts("applied");
          fflush(stdout);
        }
        int main(void) {
          int rank;
          MPI_Op op;
          MPI_Init(NULL, NULL);
          MPI_Comm_rank(MPI_COMM_WORLD, &rank);
          double own[2] = {0.1 + 1e9 * rank, 0.7 * rank + 0.1}, all[2];
          MPI_Op_create(blend, 1, &op);
          MPI_Reduce(own, all, 2, MPI_DOUBLE, op, 0, MPI_COMM_WORLD);
          MPI_Op_free(&op);
          MPI_Finalize();
          for (; elements > 0; elements -= 2) puts("counted");
        }
    """)
    result = workspace.run("-n", 2, program)
    assert (result.status, result.ids) == (0, []), result.stderr
    assert result.stdout.count("applied") == result.stdout.count("counted") > 0
