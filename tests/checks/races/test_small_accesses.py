"""Small accesses to allocated and shared windows are plain copies, and are checked as the others are."""

import pytest
from errmsgs.examples import check_variant, variant

MAKERS = ["MPI_Win_allocate", "MPI_Win_allocate_shared"]
SIGNALS = """
  #include <unistd.h>
  static void tell(int to) { MPI_Send(NULL, 0, MPI_INT, to, 0, MPI_COMM_WORLD); }
  static void hear(int from) { MPI_Recv(NULL, 0, MPI_INT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); }
"""
SANITIZED = ["-fsanitize=mpi"]


def under_lock(body, maker=MAKERS[0], cells=16):
    return f"""
  int *cells, value = 0, one = 1;
  MPI_Win win;
  {maker}({cells} * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win);
  for (int index = 0; index < {cells}; index++) cells[index] = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_lock_all(0, win);{body}  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
"""


def case(name, finding, body, **fields):
    return variant(name, finding, under_lock(body), ranks=3, definitions=SIGNALS, **fields)


def last_repeat_is_not_flushed(function, other):
    return f"""
  for (int round = 0; rank == 0 && round < 9; round++) {{
    {function}(&value, 1, MPI_INT, 2, 0, 1, MPI_INT, win); // here
-   if (round < 8) MPI_Win_flush(2, win);
+   MPI_Win_flush(2, win);
  }}
  if (rank == 0) tell(1);
  if (rank == 1) hear(0), {other}(&value, 1, MPI_INT, 2, 0, 1, MPI_INT, win); // and here
"""


VARIANTS = [
    case("the last put is not flushed", "window.race", last_repeat_is_not_flushed("MPI_Put", "MPI_Get")),
    case("the last get is not flushed", "window.race", last_repeat_is_not_flushed("MPI_Get", "MPI_Put")),
    case("repeats go on after a message", "window.race", """
  for (int round = 0; rank == 0 && round < 9; round++) {
    MPI_Put(&value, 1, MPI_INT, 2, 0, 1, MPI_INT, win); // here
    MPI_Win_flush(2, win);
-   if (round == 5) tell(1);
+   if (round == 8) tell(1);
  }
  if (rank == 1) hear(0), MPI_Get(&value, 1, MPI_INT, 2, 0, 1, MPI_INT, win); // and here
"""),
    case("two repeats have no flush between them", "window.race", """
  for (int round = 0; rank == 0 && round < 9; round++) {
    MPI_Put(&value, 1, MPI_INT, 2, 0, 1, MPI_INT, win); // here
-   if (round != 6) MPI_Win_flush(2, win);
+   MPI_Win_flush(2, win);
  }
"""),
    case("the flush is for another target", "window.race", """
  for (int round = 0; rank == 0 && round < 9; round++) {
    MPI_Put(&value, 1, MPI_INT, 2, 0, 1, MPI_INT, win); // here
-   MPI_Win_flush(round < 6 ? 2 : 1, win);
+   MPI_Win_flush_all(win);
  }
"""),
    case("the origin of a repeat is changed", "buffer.modified", """
  for (int round = 0; rank == 0 && round < 9; round++) {
    MPI_Put(&value, 1, MPI_INT, 2, 0, 1, MPI_INT, win); // here
-   if (round == 7) value++;
    MPI_Win_flush(2, win);
+   value++;
  }
"""),
    case("the result of a repeat is changed", "buffer.modified", """
  for (int round = 0; rank == 0 && round < 9; round++) {
    MPI_Get(&value, 1, MPI_INT, 2, 0, 1, MPI_INT, win); // here
-   if (round == 7) value++;
    MPI_Win_flush(2, win);
+   value++;
  }
"""),
    # The get of cell 0 must not be taken to read a store of the target's, which would come after its receive.
    case("a put is no store of the target's", "window.race", """
  if (rank == 2) MPI_Sendrecv(&one, 1, MPI_INT, 2, 0, &cells[8], 1, MPI_INT, 2, 0, MPI_COMM_WORLD, // here
                              MPI_STATUS_IGNORE);
+ if (rank == 2) tell(1);
+ if (rank == 1) hear(2);
  for (; rank == 0 && value < 5000; value++) {
    MPI_Put(&value, 1, MPI_INT, 2, 0, 1, MPI_INT, win);
    MPI_Win_flush(2, win);
  }
  if (rank == 0) tell(1);
  if (rank == 1) {
    hear(0);
    MPI_Get(&value, 1, MPI_INT, 2, 0, 1, MPI_INT, win);
    MPI_Win_flush(2, win);
    if (value != 4999) return 1;
    MPI_Put(&one, 1, MPI_INT, 2, 8, 1, MPI_INT, win); // and here
  }
"""),
    case("the target's access comes before the first fetch arrives", "window.race", """
  if (rank == 2) MPI_Sendrecv(&one, 1, MPI_INT, 2, 0, &cells[8], 1, MPI_INT, 2, 0, MPI_COMM_WORLD, // here
                              MPI_STATUS_IGNORE);
+ MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) {
    usleep(100000);
    MPI_Get(&value, 1, MPI_INT, 2, 0, 1, MPI_INT, win);
    MPI_Win_flush(2, win);
    MPI_Put(&one, 1, MPI_INT, 2, 8, 1, MPI_INT, win); // and here
  }
"""),
    case("a race of a get that follows others", "window.race", """
  for (int cell = 0; rank == 0 && cell < 16; cell++) {
    MPI_Get(&value, 1, MPI_INT, 2, cell, 1, MPI_INT, win); // here
    MPI_Win_flush(2, win);
  }
+ MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) usleep(50000), MPI_Put(&one, 1, MPI_INT, 2, 12, 1, MPI_INT, win); // and here
"""),
    case("a race of an accumulate", "window.race", """
  if (rank == 0) MPI_Accumulate(&one, 1, MPI_INT, 2, 3, 1, MPI_INT, MPI_SUM, win); // here
+ if (rank == 0) MPI_Win_flush(2, win);
  if (rank == 0) tell(1);
  if (rank == 1) hear(0), MPI_Get(&value, 1, MPI_INT, 2, 3, 1, MPI_INT, win); // and here
"""),
    case("repeats go on after the target has polled", "window.race", """
  for (int round = 0; rank == 0 && round < 9; round++) {
    MPI_Put(&round, 1, MPI_INT, 2, 0, 1, MPI_INT, win); // here
    MPI_Win_flush(2, win);
    if (round == 5) usleep(300000);
  }
  while (rank == 2 && *(volatile int *)cells < 5) continue;
  if (rank == 2) MPI_Win_sync(win);
+ MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) usleep(150000);
  if (rank == 1) MPI_Get(&value, 1, MPI_INT, 2, 0, 1, MPI_INT, win); // and here
"""),
    case("a flag is set before its data is flushed", "window.race", """
  if (rank == 0) {
    MPI_Put(&one, 1, MPI_INT, 2, 8, 1, MPI_INT, win); // and here
-   MPI_Win_flush_local(2, win);
+   MPI_Win_flush(2, win);
    MPI_Put(&one, 1, MPI_INT, 2, 0, 1, MPI_INT, win);
    MPI_Win_flush(2, win);
  }
  while (rank == 2 && *(volatile int *)cells == 0) continue;
  if (rank == 2) MPI_Bcast(&cells[8], 1, MPI_INT, 0, MPI_COMM_SELF); // here
"""),
]


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_variant(workspace, entry, says):
    check_variant(workspace, entry, says)


@pytest.mark.parametrize("flags", [[], SANITIZED])
def test_a_counter_that_was_polled_can_be_reset(workspace, flags):
    """The last put is a repeat, and its record comes only with the barrier."""
    body = under_lock("""
  for (int round = 1; rank == 0 && round <= 9; round++) {
    one = round;
    MPI_Put(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
    if (round < 9) MPI_Win_flush(1, win);
  }
  if (rank == 0) usleep(100000);
  while (rank == 1 && *(volatile int *)cells < 9) continue;
  MPI_Win_sync(win);
  if (rank == 1) MPI_Sendrecv(&value, 1, MPI_INT, 1, 0, cells, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
""")
    workspace.run("-n", 2, workspace.build_body(body, *flags, "-include", "unistd.h")).assert_clean()


def test_a_racing_fetch_that_sees_a_flag_comes_after_its_writer(workspace):
    body = under_lock("""
  for (int round = 1; round < 300; round++) {
    if (rank == 1) {
      MPI_Put(&round, 1, MPI_INT, 1, 8, 1, MPI_INT, win), MPI_Win_flush(1, win);
      MPI_Put(&round, 1, MPI_INT, 0, 0, 1, MPI_INT, win), MPI_Win_flush(0, win);
    }
    while (rank == 2 && value != round)
      MPI_Fetch_and_op(0, &value, MPI_INT, 0, 0, MPI_NO_OP, win), MPI_Win_flush(0, win);
    if (rank == 2) MPI_Get(&one, 1, MPI_INT, 1, 8, 1, MPI_INT, win), MPI_Win_flush(1, win);
    MPI_Barrier(MPI_COMM_WORLD);
  }
""")
    result = workspace.run("-n", 3, workspace.build_body(body))
    assert result.ids == ["window.race"] and "MPI_Fetch_and_op" in result.findings[0]["message"], result.stderr


def test_repeats_are_no_stores_of_a_target_that_is_still_in_its_fence(workspace):
    program = workspace.build_body("""
  int *cells;
  MPI_Win win;
  MPI_Win_allocate(64, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win);
  for (int round = 0; round < 300; round++) {
    MPI_Win_fence(round > 0 ? MPI_MODE_NOSTORE : 0, win);
    if (rank == round % 3) {
      const int target = (rank + 1) % 3;
      MPI_Win_lock(MPI_LOCK_SHARED, target, MPI_MODE_NOCHECK, win);
      for (int value = round; value < 2 * round; value++)
        MPI_Put(&value, 1, MPI_INT, target, 0, 1, MPI_INT, win), MPI_Win_flush(target, win);
      MPI_Win_unlock(target, win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Win_free(&win);""")
    workspace.run("-n", 3, program).assert_clean()


def test_a_repeated_get_sees_a_flag_and_comes_after_its_writer(workspace):
    body = under_lock("""
  if (rank == 1) {
    usleep(50000);
    MPI_Sendrecv(&one, 1, MPI_INT, 1, 0, &cells[8], 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    cells[0] = 1;
    MPI_Win_sync(win);
  }
  while (rank == 0 && value == 0) MPI_Get(&value, 1, MPI_INT, 1, 0, 1, MPI_INT, win), MPI_Win_flush(1, win);
  if (rank == 0) MPI_Put(&one, 1, MPI_INT, 1, 8, 1, MPI_INT, win);
""")
    workspace.run("-n", 2, workspace.build_body(body, "-include", "unistd.h")).assert_clean()


@pytest.mark.parametrize("maker", MAKERS)
def test_puts_complete_while_their_target_is_stopped(workspace, maker):
    body = under_lock("""
  int target = getpid();
  MPI_Bcast(&target, 1, MPI_INT, 1, MPI_COMM_WORLD);
  if (rank == 0) kill(target, SIGSTOP);
  for (; rank == 0 && value < 16; value++) {
    MPI_Put(&value, 1, MPI_INT, 1, value, 1, MPI_INT, win);
    MPI_Win_flush(1, win);
  }
  if (rank == 0) kill(target, SIGCONT);
  MPI_Barrier(MPI_COMM_WORLD);
  for (int index = 0; rank == 1 && index < 16; index++) if (cells[index] != index) return 1;
""", maker)
    workspace.run("-n", 2, workspace.build_body(body, "-include", "unistd.h", "-include", "signal.h")).assert_clean()


@pytest.mark.parametrize("maker", MAKERS)
def test_more_puts_than_the_inbox_has_room_for(workspace, maker):
    body = under_lock("""
  if (rank == 2) usleep(200000);
  for (value = rank; rank < 2 && value < 20000; value += 2) {
    MPI_Put(&value, 1, MPI_INT, 2, value, 1, MPI_INT, win);
    value % 100 < 2 ? MPI_Win_flush(2, win) : MPI_Win_flush_local(2, win);
  }
  MPI_Win_flush_all(win);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 2) MPI_Bcast(cells, 20000, MPI_INT, 0, MPI_COMM_SELF);
  for (int index = 0; rank == 2 && index < 20000; index++) if (cells[index] != index) return 1;
""", maker, 20000)
    workspace.run("-n", 3, workspace.build_body(body, "-include", "unistd.h")).assert_clean()


@pytest.mark.parametrize("ranks", [2, 4])
@pytest.mark.parametrize("maker", MAKERS)
def test_the_atomic_operations_of_origins_and_target_exclude_each_other(workspace, maker, ranks):
    body = under_lock(f"""
  long long sum = 0;
  for (int round = 0; round < 20000; round++) {{
    MPI_Accumulate(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, win);
    if (round % 10 == 0) MPI_Fetch_and_op(&one, &value, MPI_INT, 0, 1, MPI_SUM, win);
    MPI_Win_flush(0, win);
    if (round % 10 == 0) sum += value;
  }}
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
  MPI_Win_sync(win);
  if (sum != {sum(range(2000 * ranks))} || (rank == 0 && cells[0] != {20000 * ranks})) return 1;
""", maker)
    workspace.run("-n", ranks, workspace.build_body(body)).assert_clean()


FLAG_WRITERS = {
    "the target's store": (1, "cells[round] = 1, MPI_Win_sync(win)"),
    "the target's accumulate": (1, "MPI_Accumulate(&one, 1, MPI_INT, 1, round, 1, MPI_INT, MPI_SUM, win)"),
    "another rank's accumulate": (2, "MPI_Accumulate(&one, 1, MPI_INT, 1, round, 1, MPI_INT, MPI_SUM, win)"),
}


@pytest.mark.parametrize("writer, statement", FLAG_WRITERS.values(), ids=FLAG_WRITERS)
def test_a_fetch_that_follows_others_comes_after_the_writer_of_its_flag(workspace, writer, statement):
    body = under_lock(f"""
  for (int round = 1; round < 16; round++) {{
    if (rank == 0) MPI_Get(&value, 1, MPI_INT, 1, 0, 1, MPI_INT, win), MPI_Win_flush(1, win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == {writer}) {{
      MPI_Put(&one, 1, MPI_INT, 2, round, 1, MPI_INT, win), MPI_Win_flush(2, win);
      {statement};
      MPI_Win_flush(1, win);
    }}
    if (rank == 0) usleep(2000);
    while (rank == 0 && value == 0)
      MPI_Fetch_and_op(NULL, &value, MPI_INT, 1, round, MPI_NO_OP, win), MPI_Win_flush(1, win);
    if (rank == 0) MPI_Put(&one, 1, MPI_INT, 2, round, 1, MPI_INT, win), MPI_Win_flush(2, win);
  }}
""")
    workspace.run("-n", 3, workspace.build_body(body, "-include", "unistd.h")).assert_clean()
