"""Findings that once depended on which iteration went wrong, or on what arrived first."""

import pytest
from errmsgs.examples import check_variant, variant

SLEEPS = "  #include <unistd.h>\n"
WINDOW = """
  int *slots, value = 0;
  MPI_Win win;
  MPI_Win_allocate({count} * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &slots, &win);
  for (int index = 0; index < {count}; index++) slots[index] = 0;
  MPI_Barrier(MPI_COMM_WORLD);"""

VARIANTS = [
    variant("a late store in the middle of a large send", "buffer.modified", """
  enum { COUNT = 1 << 18 };
  static double field[COUNT];
  MPI_Request request;
  for (int step = 0; step < 50; step++) {
    MPI_Ibcast(field, COUNT, MPI_DOUBLE, 0, MPI_COMM_WORLD, &request); // here
-   if (step == 45) field[COUNT / 2] = -field[COUNT / 2];
    MPI_Wait(&request, MPI_STATUS_IGNORE);
+   field[COUNT / 2] += 1;
  }
"""),
    variant("a late store before MPI_MODE_NOSTORE, beside a put", "window.false-assertion", ranks=2,
            example=WINDOW.format(count=100000) + """
  MPI_Win_fence(0, win);
  for (int step = 0; step < 100; step++) {
    MPI_Put(&step, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, win);
-   if (step == 90) slots[50000] = 1;
    MPI_Win_fence(MPI_MODE_NOSTORE, win); // here
  }
  MPI_Win_free(&win);
"""),
    *(variant(f"puts that race after {name}", "window.race", ranks=3, definitions=SLEEPS,
              example=WINDOW.format(count=64) + f"""
  MPI_Win_lock_all(0, win);
  if (rank == 2) usleep(50000);
  if (rank == 2) {fetch}, MPI_Win_flush(0, win);
- if (rank > 0) MPI_Put(&rank, 1, MPI_INT, 0, 1, 1, MPI_INT, win); // here
+ if (rank > 0) MPI_Put(&rank, 1, MPI_INT, 0, rank, 1, MPI_INT, win);
  MPI_Win_flush(0, win);
  if (rank == 1) MPI_Put(&rank, 1, MPI_INT, 0, 20, 1, MPI_INT, win);
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
""") for name, fetch in [("an unrelated get", "MPI_Get(&value, 1, MPI_INT, 0, 40, 1, MPI_INT, win)"),
                         ("an unrelated fetch", "MPI_Fetch_and_op(&rank, &value, MPI_INT, 0, 40, MPI_SUM, win)")]),
    variant("a race that each rank sees from its own side", "window.race", ranks=2,
            example=WINDOW.format(count=2) + """
  MPI_Win_fence(0, win);
  MPI_Get(&value, 1, MPI_INT, rank, 0, 1, MPI_INT, win); // here
+ MPI_Win_fence(0, win);
  MPI_Put(&rank, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, win); // and here
  MPI_Win_fence(0, win);
  MPI_Win_free(&win);
"""),
    variant("a ready send that is merely late", "message.not-ready", ranks=2, definitions=SLEEPS, example="""
  MPI_Request request = MPI_REQUEST_NULL;
  for (int step = 0; step < 3; step++) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) MPI_Irecv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, &request); // and here
-   MPI_Bcast(&argc, 1, MPI_INT, step == 2 ? 0 : 1, MPI_COMM_WORLD);
+   MPI_Bcast(&argc, 1, MPI_INT, 1, MPI_COMM_WORLD);
    if (rank == 0) MPI_Rsend(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD); // here
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
"""),
    variant("a ready send that is ordered through a third rank", "message.not-ready", ranks=3, definitions=SLEEPS,
            example="""
  MPI_Request request = MPI_REQUEST_NULL;
+ if (rank == 1) MPI_Irecv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
  if (rank == 1) MPI_Recv(NULL, 0, MPI_INT, 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
- if (rank == 1) MPI_Irecv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
  if (rank == 2) MPI_Ssend(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD), MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
  if (rank == 0) MPI_Recv(NULL, 0, MPI_INT, 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE), usleep(30000);
  if (rank == 0) MPI_Rsend(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD); // here
  MPI_Wait(&request, MPI_STATUS_IGNORE);
"""),
]


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_variant(workspace, entry, says):
    check_variant(workspace, entry, says)


def test_a_ready_send_can_be_ordered_through_a_file(workspace):
    workspace.run("-n", 2, workspace.build_body("""
        MPI_Request request = MPI_REQUEST_NULL;
        if (rank == 1) MPI_Irecv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, &request), fclose(fopen("posted", "w"));
        while (access("posted", F_OK) != 0) usleep(1000);
        if (rank == 0) MPI_Rsend(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);""")).assert_clean()


def test_a_flag_that_the_target_resets_still_orders_its_reader(workspace):
    workspace.run("-n", 3, workspace.build_body(WINDOW.format(count=4) + """
        MPI_Win_lock_all(0, win);
        if (rank == 0) {
          slots[1] = 1;
          MPI_Win_sync(win);
          MPI_Send(NULL, 0, MPI_INT, 2, 0, MPI_COMM_WORLD);
          MPI_Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
          slots[1] = 0;
        } else if (rank == 1) {
          MPI_Put(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, win), MPI_Win_flush(0, win);
          MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
        } else {
          MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE), usleep(50000);
          do MPI_Fetch_and_op(NULL, &value, MPI_INT, 0, 1, MPI_NO_OP, win), MPI_Win_flush(0, win); while (value != 0);
          MPI_Put(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
        }
        MPI_Win_unlock_all(win);
        MPI_Win_free(&win);""")).assert_clean()


FAILURES = {
    "rank.out-of-range": "MPI_Send(NULL, 0, MPI_INT, 9, 0, MPI_COMM_WORLD)",
    "deadlock.cycle": "MPI_Recv(NULL, 0, MPI_INT, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)",
    "exit.abort": "MPI_Abort(MPI_COMM_WORLD, 3)",
}


@pytest.mark.parametrize("first, second, status", [
    ("rank.out-of-range", "exit.abort", 3), ("exit.abort", "rank.out-of-range", 3),
    ("deadlock.cycle", "rank.out-of-range", 66), ("rank.out-of-range", "deadlock.cycle", 66),
])
def test_a_second_mistake_that_comes_later_is_found_too(workspace, first, second, status):
    result = workspace.run("-n", 3, "--grace", 60, workspace.build_body(f"""
        if (rank == 0) {FAILURES[first]};
        if (rank == 1) usleep(400000), {FAILURES[second]};"""))
    assert (result.status, result.ids) == (status, sorted([first, second]))
    assert "running-ranks" not in result.unchecked


def test_a_rank_that_outlasts_the_grace_period_is_named(workspace):
    program = workspace.build_body(f"if (rank == 0) {FAILURES['exit.abort']}; if (rank == 1) for (;;) pause();")
    result = workspace.run("-n", 3, "--grace", 0.5, program)
    assert (result.ids, 1 in result.unchecked["running-ranks"]["ranks"]) == (["exit.abort"], True)
    assert "still running when --grace ran out" in result.stderr
