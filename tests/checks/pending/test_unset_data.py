"""--uninitialized."""

import pytest
from conftest import without_sanitizers
from errmsgs.examples import check_variant, variant

pytestmark = without_sanitizers


def unset(name, example, **fields):
    return variant(name, "buffer.uninitialized", example, **fields)


LOCAL = """
  double own, total; // and here
+ own = 0;
  if (argc > 1) own = 1;
  MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); // here
"""
VARIANTS = [
    unset("a member, but not padding", says=["element 3 of buffer, an MPI_INT"], example="""
  struct pair { double value; int index; } *pairs = malloc(2 * sizeof *pairs); // and here
  pairs[0].value = pairs[1].value = pairs[0].index = 1;
+ pairs[1].index = 1;
  MPI_Bcast(pairs, 2, MPI_DOUBLE_INT, 0, MPI_COMM_WORLD); // here
  free(pairs);
"""),
    unset("pages that were never touched", says=["of recvbuf"], example="""
- float *field = malloc(4 << 20); // and here
+ float *field = calloc(1, 4 << 20);
  field[0] = 1;
  MPI_Allreduce(MPI_IN_PLACE, field, 1 << 20, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD); // here
  free(field);
"""),
    unset("what realloc has added, at the start of a persistent send", says=["element 2 "], example="""
  int *values = realloc(calloc(2, sizeof(int)), 3 * sizeof(int)), got[3];
  MPI_Request request;
  MPI_Send_init(values, 3, MPI_INT, 0, 0, MPI_COMM_SELF, &request); // here
+ values[2] = 0;
  MPI_Start(&request);
  MPI_Recv(got, 3, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
"""),
    unset("a put from MPI's memory", example="""
  long *origin, cell;
  MPI_Win win;
  MPI_Alloc_mem(sizeof(long), MPI_INFO_NULL, &origin); // and here
+ *origin = 1;
  MPI_Win_create(&cell, sizeof cell, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_fence(0, win);
  MPI_Put(origin, 1, MPI_LONG, 0, 0, 1, MPI_LONG, win); // here
  MPI_Win_fence(0, win);
  MPI_Win_free(&win);
  MPI_Free_mem(origin);
"""),
    unset("a local", LOCAL, flags=["-fsanitize=mpi"]),
    unset("an optimized local", LOCAL, flags=["-fsanitize=mpi", "-O2"]),
]
UNSET = "int *values = malloc(64);\n"
BROADCAST = UNSET + "MPI_Bcast(values, 16, MPI_INT, 0, MPI_COMM_WORLD);\nfree(values);"


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_variant(workspace, entry, says):
    check_variant(workspace, entry, says)


def test_it_is_off_by_default(workspace):
    workspace.run(workspace.build_body(BROADCAST)).assert_clean()


def test_bytes_characters_and_ignored_arguments_are_silent(workspace):
    workspace.run("--uninitialized", workspace.build_body(UNSET + """
  MPI_Bcast(values, 64, MPI_BYTE, 0, MPI_COMM_WORLD);
  MPI_Bcast(values, 64, MPI_CHAR, 0, MPI_COMM_WORLD);
  MPI_Send(values, 16, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
  MPI_Sendrecv_replace(values, 16, MPI_INT, MPI_PROC_NULL, 0, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Allreduce(&rank, values, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);""")).assert_clean()


def test_untouched_pages_stay_so(workspace):
    result = workspace.run("--uninitialized", workspace.build_body("""
  struct rusage usage;
  void *volatile block = malloc(1 << 30);
  getrusage(RUSAGE_SELF, &usage);
  printf("%ld", usage.ru_maxrss);""", "--include=sys/resource.h"))
    assert int(result.stdout) < 100_000


def test_memcheck_reports_it_at_the_call(workspace):
    result = workspace.run("--uninitialized", "valgrind", "-q", workspace.build_body(BROADCAST))
    assert result.ids == ["buffer.uninitialized"], result.stderr
    assert "found during client check request" in result.stderr, result.stderr
    assert "main (program.c:11)" in result.stderr, result.stderr
