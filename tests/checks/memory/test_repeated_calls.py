"""A call that has had a sound buffer many times is checked as closely the next time."""

import pytest
from conftest import without_sanitizers
from errmsgs.examples import check_variant, variant

pytestmark = without_sanitizers

HEADERS = """
  #include <malloc.h>
  #include <sys/mman.h>
"""


def at_last(name, finding, set_up, slip, call="MPI_Bcast(buffer, count, MPI_INT, 0, MPI_COMM_WORLD)", **fields):
    return variant(name, finding, definitions=HEADERS, **fields, example=f"""
  int count = 2;
  {set_up};
  for (int turn = 0; turn < 4; turn++) {{
-   if (turn == 3) {slip};
    {call}; // here
  }}
""")


ON_HEAP = "void *buffer = calloc(4, sizeof(int))"

VARIANTS = [
    at_last("a block is freed", "buffer.freed", ON_HEAP, "free(buffer)"),
    at_last("a block is freed after its size is asked", "buffer.freed", ON_HEAP,
            "{ count = malloc_usable_size(buffer) > 0; free(buffer); }"),
    at_last("a block is moved", "buffer.freed", ON_HEAP, "count = realloc(buffer, 64) != NULL"),
    at_last("the count grows", "buffer.overrun", ON_HEAP, "count = 5"),
    at_last("the buffer moves on", "buffer.overrun", ON_HEAP, "buffer = (int *)buffer + 3"),
    at_last("the buffer loses its alignment", "buffer.misaligned", ON_HEAP, "buffer = (char *)buffer + 1"),
    at_last("a variable is outgrown", "buffer.overrun", "int buffer[4] = {0}", "count = 5"),
    at_last("an array of variable length shrinks", "buffer.overrun", "int length = 4", "length = 3",
            "int buffer[length]; MPI_Bcast(buffer, 2 * count, MPI_INT, 0, MPI_COMM_WORLD)"),
    at_last("another member is given", "variable.type",
            "struct { int ids[2]; float sizes[2]; } cell = {0}; void *buffer = &cell", "buffer = cell.sizes"),
    at_last("the datatype changes", "variable.type", "int buffer[2] = {0}; MPI_Datatype type = MPI_INT",
            "type = MPI_FLOAT", "MPI_Bcast(buffer, count, type, 0, MPI_COMM_WORLD)"),
    at_last("a pointer of another type leads there", "variable.pointee", f"{ON_HEAP}; float *sizes = NULL",
            "sizes = buffer", "MPI_Bcast(sizes ? sizes : buffer, count, MPI_INT, 0, MPI_COMM_WORLD)"),
    at_last("a variable becomes read-only", "buffer.read-only", "static _Alignas(4096) int buffer[1024]",
            "mprotect(buffer, sizeof buffer, PROT_READ)",
            "MPI_Allreduce(&rank, buffer, count / 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD)"),
]


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_variant(workspace, entry, says):
    check_variant(workspace, entry, says)
