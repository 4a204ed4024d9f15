"""A call that has been repeated often is checked like the first, whatever changes before its last round."""

import pytest
from errmsgs.examples import check_variant, variant

# A plan is looked up by the call before it too, so SAME_CALL() makes that the same in all rounds.
HELPERS = """
  #include <sys/mman.h>
  #define WORLD MPI_COMM_WORLD
  #define IGNORE MPI_STATUS_IGNORE
  #define SAME_CALL() MPI_Barrier(MPI_COMM_SELF)
  static int sent[4], received[4];
  static volatile int rounds = 10;
"""


def repeated(name, finding, before, each_round, after="", **fields):
    example = f"""{before}
  for (int round = 0; round < rounds; round++) {{
    const int is_last = round == rounds - 1;{each_round}  }}
{after}"""
    return variant(name, finding, example, **{"definitions": HELPERS} | fields)


def freed_before_last_round(name, before, free, call):
    return repeated(name, "handle.freed", before, f"""
-   if (is_last) {free};
    SAME_CALL();
    {call}; // here
+   if (is_last) {free};
""")


def to_self(buffer="sent", count=1, datatype="MPI_INT", comm="WORLD"):
    return f"MPI_Sendrecv({buffer}, {count}, {datatype}, 0, 0, received, 4, MPI_INT, 0, 0, {comm}, IGNORE)"


PAIR = """
  MPI_Datatype pair;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  const MPI_Datatype copy = pair;"""
WINDOW = """
  int *cells;
  MPI_Win window;
  MPI_Win_allocate(16, 4, MPI_INFO_NULL, WORLD, &cells, &window);
  const MPI_Win copy = window;
  MPI_Win_lock_all(0, window);"""
PUT = "MPI_Put(sent, 1, MPI_INT, 1, rank, 1, MPI_INT, copy)"
END_WINDOW = "MPI_Win_unlock_all(window), MPI_Win_free(&window)"

VARIANTS = [
    repeated("a freed window", "handle.freed", WINDOW, f"""
-   if (is_last) {END_WINDOW};
    SAME_CALL();
    {PUT}; // here
    MPI_Win_flush(1, window);
+   if (is_last) {END_WINDOW};
""", ranks=2),
    repeated("a put after its epoch", "window.no-epoch", WINDOW, f"""
-   if (is_last) MPI_Win_unlock_all(window);
    SAME_CALL();
    {PUT}; // here
    MPI_Win_flush(1, window);
""", f"  {END_WINDOW};\n", ranks=2),
    repeated("a changed buffer of a put", "buffer.modified", WINDOW, f"""
    {PUT}; // here
-   if (is_last) sent[0]++;
    MPI_Win_flush(1, window);
    sent[0]++;
""", f"  {END_WINDOW};\n", ranks=2),
    repeated("a get into the buffer of the last one", "buffer.in-use", WINDOW, """
    SAME_CALL();
    MPI_Get(received, 1, MPI_INT, 1, 0, 1, MPI_INT, window); // here
-   if (round != rounds - 2)
      MPI_Win_flush(1, window);
""", f"  {END_WINDOW};\n", ranks=2),
    freed_before_last_round("a freed datatype", PAIR, "MPI_Type_free(&pair)", to_self(datatype="copy")),
    freed_before_last_round("the freed datatype of an empty message", PAIR, "MPI_Type_free(&pair)",
                            to_self(count=0, datatype="copy")),
    freed_before_last_round("the freed datatype of a call with large counts", PAIR, "MPI_Type_free(&pair)",
                            to_self(datatype="copy").replace("Sendrecv", "Sendrecv_c")),
    freed_before_last_round("a freed communicator", """
  MPI_Comm own;
  MPI_Comm_dup(WORLD, &own);
  const MPI_Comm copy = own;""", "MPI_Comm_free(&own)", "MPI_Barrier(copy)"),
    repeated("a freed buffer", "buffer.freed", """
  int *block = calloc(2, sizeof(int));""", f"""
-   if (is_last) free(block);
    {to_self("block")}; // here
+   if (is_last) free(block);
"""),
    repeated("a freed buffer of a derived datatype, optimized", "buffer.freed", PAIR + """
  static int *volatile block;
  block = calloc(2, sizeof(int));""", f"""
-   if (is_last) free(block);
    {to_self("block", datatype="copy")}; // here
+   if (is_last) free(block);
""", "  MPI_Type_free(&pair);\n", flags=["-O1"]),
    repeated("an unmapped buffer", "buffer.unmapped", """
  void *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);""", f"""
-   if (is_last) munmap(page, 4096);
    {to_self("page")}; // here
"""),
    repeated("a pointer of another type", "variable.pointee", """
  void *block = calloc(1, 8);
  float *real = NULL;""", f"""
-   if (is_last) real = block;
    {to_self("real ? real : block")}; // here
""", "  free(block);\n"),
    repeated("a later hint", "info.assertion", """
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_assert_no_any_tag", "true");""", """
-   if (is_last) MPI_Comm_set_info(WORLD, info);
    SAME_CALL();
    MPI_Sendrecv(sent, 1, MPI_INT, 0, 0, received, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD, IGNORE); // here
""", "  MPI_Info_free(&info);\n"),
    repeated("a modified buffer", "buffer.modified", "  MPI_Request request;", """
    MPI_Isend(sent, 4, MPI_INT, 0, 0, WORLD, &request); // here
-   if (is_last) sent[3]++;
    MPI_Recv(received, 4, MPI_INT, 0, 0, WORLD, IGNORE);
    MPI_Wait(&request, IGNORE);
    sent[3]++;
"""),
    repeated("a buffer that has become pending", "buffer.in-use", "  MPI_Request request;", f"""
-   if (is_last) MPI_Irecv(received, 1, MPI_INT, 0, 1, WORLD, &request); // and here
    SAME_CALL();
    {to_self()}; // here
+   if (is_last) MPI_Irecv(received, 1, MPI_INT, 0, 1, WORLD, &request);
""", "  MPI_Send(sent, 1, MPI_INT, 0, 1, WORLD);\n  MPI_Wait(&request, IGNORE);\n"),
    repeated("the handle of the round before", "handle.freed", "  MPI_Request request, earlier;", """
    MPI_Irecv(received, 4, MPI_INT, 0, 0, WORLD, &request);
    MPI_Send(sent, 4, MPI_INT, 0, 0, WORLD);
-   if (is_last) MPI_Wait(&earlier, IGNORE); // here
    earlier = request;
    MPI_Wait(&request, IGNORE);
"""),
    repeated("a request that is still pending", "request.never-completed", "  MPI_Request request;", """
    MPI_Isend(sent, 4, MPI_INT, 0, 0, WORLD, &request); // here
    MPI_Recv(received, 4, MPI_INT, 0, 0, WORLD, IGNORE);
-   if (round != 7)
    MPI_Wait(&request, IGNORE);
"""),
    repeated("another rank's operation", "collective.op", "", """
-   const MPI_Op op = is_last && rank == 1 ? MPI_MAX : MPI_SUM;
+   const MPI_Op op = is_last ? MPI_MAX : MPI_SUM;
    sent[0] = round;
    MPI_Allreduce(sent, received, 1, MPI_INT, op, WORLD); // here
    if (!is_last && received[0] != 2 * round) return 1;
""", ranks=2),
    repeated("another rank's datatype", "type.mismatch", "  static float real;", """
    if (rank == 0) MPI_Send(sent, 1, MPI_INT, 1, 0, WORLD); // and here
    if (rank == 1 && !is_last) MPI_Recv(received, 1, MPI_INT, 0, 0, WORLD, IGNORE);
-   if (rank == 1 && is_last) MPI_Recv(&real, 1, MPI_FLOAT, 0, 0, WORLD, IGNORE); // here
+   if (rank == 1 && is_last) MPI_Recv(received, 1, MPI_INT, 0, 0, WORLD, IGNORE);
""", ranks=2),
    repeated("another datatype for a repeated receive", "type.mismatch", "  static float real;", """
    if (rank == 0 && !is_last) MPI_Send(sent, 1, MPI_INT, 1, 0, WORLD);
-   if (rank == 0 && is_last) MPI_Send(&real, 1, MPI_FLOAT, 1, 0, WORLD); // and here
+   if (rank == 0 && is_last) MPI_Send(sent, 1, MPI_INT, 1, 0, WORLD);
    if (rank == 1) MPI_Recv(received, 1, MPI_INT, 0, 0, WORLD, IGNORE); // here
""", ranks=2),
    repeated("a longer message for a repeated receive", "message.truncated", "", """
-   if (rank == 0) MPI_Send(sent, 1 + is_last, MPI_INT, 1, 0, WORLD); // and here
+   if (rank == 0) MPI_Send(sent, 1 - is_last, MPI_INT, 1, 0, WORLD);
    if (rank == 1) MPI_Recv(received, 1, MPI_INT, 0, 0, WORLD, IGNORE); // here
""", ranks=2),
    repeated("a modified buffer in a burst", "buffer.modified", """
  static double cells[2][40];
  MPI_Request requests[2][40];""", """
    for (int i = 0; i < 40; i++) MPI_Irecv(&cells[0][i], 1, MPI_DOUBLE, 0, i, WORLD, &requests[0][i]);
    for (int i = 39; i >= 0; i--) MPI_Isend(&cells[1][i], 1, MPI_DOUBLE, 0, i, WORLD, &requests[1][i]); // here
-   if (is_last) cells[1][17]++;
    MPI_Waitall(80, (MPI_Request *)requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 40 && !is_last; i++) {
      if (cells[0][i] != round * i) return 1;
      cells[1][i] += i;
    }
"""),
    repeated("another caller of a wrapper", "request.never-completed", "", """
    is_last ? start_last() : start_other();
    MPI_Recv(received, 4, MPI_INT, 0, 0, WORLD, IGNORE);
-   if (!is_last)
    MPI_Wait(&request, IGNORE);
""", says=["by start_last"], definitions=HELPERS + """
  static MPI_Request request;
  static void start(void) {
    MPI_Isend(sent, 4, MPI_INT, 0, 0, WORLD, &request); // here
  }
  static void start_other(void) { start(); }
  static void start_last(void) { start(); }
"""),
    variant("a vector that has shrunk", "buffer.beyond-size", language="cpp", definitions=HELPERS + """
  #include <vector>
""", example=f"""
  std::vector<int> values(4);
  for (int round = 0; round < rounds; round++) {{
-   if (round == rounds - 1) values.pop_back();
    {to_self("values.data()", 4)}; // here
  }}
"""),
]


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_a_mistake_in_the_last_round(workspace, entry, says):
    check_variant(workspace, entry, says)


def test_a_finding_is_counted_in_every_round(workspace):
    program = workspace.build_body("""
  static char bytes[16] __attribute__((aligned(8)));
  for (int round = 0; round < 10; round++) MPI_Send(bytes + 1, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
""")
    [finding] = workspace.run("-n", 1, program).findings
    assert (finding["id"], finding["count"]) == ("buffer.misaligned", 10)


@pytest.mark.parametrize("count", [1, 200])
def test_repeated_collectives_meet_those_of_a_rank_whose_calls_differ(workspace, count):
    program = workspace.build_body(f"""
  static int own[{count}], sums[30][{count}];
  for (int round = 0; round < 30; round++) {{
    int *sum = sums[rank == 0 ? 0 : round];
    own[{count} - 1] = round;
    MPI_Allreduce(own, sum, {count}, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (sum[{count} - 1] != 3 * round) return 1;
    sum[0] = rank - round;
    MPI_Bcast(sum, {count}, MPI_INT, 1, MPI_COMM_WORLD);
    if (sum[0] != 1 - round) return 1;
  }}
""", "-O1")
    workspace.run("-n", 3, program).assert_clean()
