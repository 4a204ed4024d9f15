"""Accesses that are large enough to be copied directly are checked as the others are."""

import pytest
from conftest import without_sanitizers
from errmsgs.examples import check_variant, variant

MAKERS = {
    "created": "MPI_Win_create(cells = malloc(sizeof data), sizeof data, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &win)",
    "allocated": "MPI_Win_allocate(sizeof data, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win)",
}


def in_window(name, finding, example, flavor, after="", **fields):
    return variant(f"{name}, {flavor}", finding, ranks=3, **fields, example=f"""
  static int data[20000];
  int *cells;
  MPI_Win win;
  {MAKERS[flavor]};
  MPI_Win_fence(0, win);{example}  MPI_Win_free(&win);{after}
  {"free(cells);" if flavor == "created" else ""}
""")


RACE = """
  if (rank == 0) MPI_Put(data, 10000, MPI_INT, 2, 0, 10000, MPI_INT, win); // here
- if (rank == 1) MPI_Get(data, 10000, MPI_INT, 2, 9999, 10000, MPI_INT, win); // and here
+ if (rank == 1) MPI_Get(data, 10000, MPI_INT, 2, 10000, 10000, MPI_INT, win);
  MPI_Win_fence(0, win);
"""

CHANGED_ORIGIN = """
  if (rank == 0) MPI_Get(data, 10000, MPI_INT, 2, 0, 10000, MPI_INT, win); // here
- MPI_Barrier(MPI_COMM_WORLD), data[5000] = 123456, MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_fence(0, win);
"""

# As a rule, before the target has replied.
CHANGED_AT_ONCE = """
  if (rank == 0) MPI_Get(data, 10000, MPI_INT, 2, 0, 10000, MPI_INT, win); // here
- data[5000] = 123456;
  MPI_Win_fence(0, win);
"""

VARIANTS = [
    *(in_window("a put meets a get", "window.race", RACE, flavor) for flavor in MAKERS),
    *(in_window("the origin is changed", "buffer.modified", CHANGED_ORIGIN, flavor) for flavor in MAKERS),
    *(in_window("the origin is changed at once", "buffer.modified", CHANGED_AT_ONCE, flavor) for flavor in MAKERS),
    in_window("a store is denied", "window.false-assertion", flavor="allocated", example="""
  if (rank == 0) cells[15000] = ~cells[15000];
- MPI_Win_fence(MPI_MODE_NOSTORE, win); // here
+ MPI_Win_fence(0, win);
"""),
    in_window("it is used too late", "buffer.freed", "\n", "allocated", marks=without_sanitizers, after="""
- MPI_Bcast(cells, 20000, MPI_INT, 0, MPI_COMM_SELF); // here"""),
]


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_variant(workspace, entry, says):
    check_variant(workspace, entry, says)
