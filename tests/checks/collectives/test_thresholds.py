"""Ranks that disagree on a size so much that they would move the data in different ways. The job still has to end."""

import pytest
from errmsgs.examples import check_variant, variant


def across_a_threshold(name, call, count, ranks=3):
    return variant(name, "collective.amount", ranks=ranks, example=f"""
  static int own[100000], all[100000];
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
- int count = rank == {ranks - 1} ? 1 : {count};
+ int count = {count};
  {call}; // here
""")


@pytest.mark.parametrize("entry, says", [
    across_a_threshold("allreduce", "MPI_Allreduce(own, all, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD)", 20000),
    across_a_threshold("allgather", "MPI_Allgather(own, count, MPI_INT, all, count, MPI_INT, MPI_COMM_WORLD)", 20000),
    across_a_threshold("alltoall", "MPI_Alltoall(own, count, MPI_INT, all, count, MPI_INT, MPI_COMM_WORLD)", 100, 33),
])
def test_ranks_that_disagree_on_the_size_of_a_collective(workspace, entry, says):
    check_variant(workspace, entry, says)
