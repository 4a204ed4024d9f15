"""Races between one-sided operations, and false assertions, in programs that are not instrumented."""

import pytest
from errmsgs.examples import check_variant, variant

HELPERS = """
  #include <unistd.h>

  static int cells[64], data[64], token;
  static MPI_Win win;

  static MPI_Group only(int rank) {
    static MPI_Group world, group;
    if (world == 0) MPI_Comm_group(MPI_COMM_WORLD, &world);
    else MPI_Group_free(&group);
    if (rank < 0) MPI_Group_free(&world);
    else MPI_Group_incl(world, 1, &rank, &group);
    return group;
  }

  static void tell(int rank) { MPI_Send(&token, 1, MPI_INT, rank, 0, MPI_COMM_WORLD); }
  static void hear(int rank) { MPI_Recv(&token, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); }
"""

IN_WINDOW = """
  MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  only(0);{}  only(-1);
  MPI_Win_free(&win);
"""


def case(name, example, finding="window.race", ranks=3, **fields):
    return variant(name, finding, IN_WINDOW.format(example), definitions=HELPERS, ranks=ranks, **fields)


def ordered_by(name, wrong, right):
    """Ranks 0 and 1 put to rank 2 in turn, if what they do in between orders them."""
    return case(name, says=["neither exclusive locks nor"], example=f"""
  MPI_Win_lock_all(0, win);
  if (rank == 0) MPI_Put(data, 1, MPI_INT, 2, 0, 1, MPI_INT, win); // here
- {wrong}
+ {right}
  if (rank == 1) MPI_Put(data, 1, MPI_INT, 2, 0, 1, MPI_INT, win); // and here
  MPI_Win_unlock_all(win);
""")


def assertion(name, example, says, ranks=2):
    return case(name, example, finding="window.false-assertion", ranks=ranks, says=says)


FLUSH = "MPI_Win_flush_all(win); "
BARRIER = "MPI_Barrier(MPI_COMM_WORLD);"
BROADCAST = "MPI_Bcast(&token, 1, MPI_INT, {}, MPI_COMM_WORLD);"
REDUCE = "MPI_Reduce(&rank, &token, 1, MPI_INT, MPI_SUM, {}, MPI_COMM_WORLD);"
ANSWERED = FLUSH + "if (rank == 0) hear(1); if (rank == 1) {}(&token, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);"
FLAG = """if (rank == 0) MPI_Accumulate(&argc, 1, MPI_INT, 2, 9, 1, MPI_INT, MPI_REPLACE, win); \
for (; rank == 1 && token == 0; MPI_Win_flush(2, win)) MPI_Fetch_and_op(NULL, &token, MPI_INT, 2, 9, MPI_NO_OP, win);"""
POLLED = """if (rank == 0) MPI_Put(&argc, 1, MPI_INT, 1, 9, 1, MPI_INT, win); \
while (rank == 1 && ((volatile int *)cells)[9] == 0) MPI_Win_sync(win);"""

VARIANTS = [
    ordered_by("a barrier without a flush", BARRIER, FLUSH + BARRIER),
    ordered_by("a flush without a barrier", FLUSH, FLUSH + BARRIER),
    ordered_by("a local flush", "MPI_Win_flush_local_all(win); " + BARRIER, FLUSH + BARRIER),
    ordered_by("a message the wrong way", FLUSH + "if (rank == 0) hear(1); if (rank == 1) tell(0);",
               FLUSH + "if (rank == 0) tell(2); else hear(rank == 1 ? 2 : 0); if (rank == 2) tell(1);"),
    ordered_by("a send that is not synchronous", ANSWERED.format("MPI_Send"), ANSWERED.format("MPI_Ssend")),
    ordered_by("a broadcast from the other", FLUSH + BROADCAST.format(1), FLUSH + BROADCAST.format(0)),
    ordered_by("a reduction to the other", FLUSH + REDUCE.format(0), FLUSH + REDUCE.format(1)),
    ordered_by("an atomic flag that is set too early", FLAG, FLUSH + FLAG),
    ordered_by("a polled flag that is set too early", POLLED, FLUSH + POLLED),
    case("a flag that is reset before it has been polled", ranks=2, example="""
  MPI_Win_lock_all(0, win);
  if (rank == 1) MPI_Put(&argc, 1, MPI_INT, 0, 9, 1, MPI_INT, win); // and here
+ while (rank == 0 && ((volatile int *)cells)[9] == 0) MPI_Win_sync(win);
+ MPI_Win_sync(win);
  if (rank == 0) MPI_Put(data, 1, MPI_INT, 0, 9, 1, MPI_INT, win); // here
  MPI_Win_unlock_all(win);
"""),
    case("a flag that its owner raises and lowers again", example="""
  MPI_Win_lock_all(0, win);
  if (rank == 2) MPI_Fetch_and_op(NULL, data, MPI_INT, 1, 9, MPI_NO_OP, win), MPI_Win_flush(1, win);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) cells[9] = 1, MPI_Win_sync(win), tell(2);
  if (rank == 1) MPI_Put(&argc, 1, MPI_INT, 0, 0, 1, MPI_INT, win), MPI_Win_flush(0, win); // here
  if (rank == 1) cells[9] = 0, MPI_Win_sync(win);
  if (rank == 2) hear(1), usleep(50000), data[0] = 1;
+ for (; data[0] != 0; MPI_Win_flush(1, win)) MPI_Fetch_and_op(NULL, data, MPI_INT, 1, 9, MPI_NO_OP, win);
  if (rank == 2) MPI_Get(&token, 1, MPI_INT, 0, 0, 1, MPI_INT, win); // and here
  MPI_Win_unlock_all(win);
"""),
    case("shared locks", example="""
- MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
+ MPI_Win_lock(rank == 1 ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, 0, 0, win);
  if (rank == 1) MPI_Put(data, 4, MPI_INT, 0, 0, 4, MPI_INT, win); // here
  if (rank == 2) MPI_Get(data, 4, MPI_INT, 0, 3, 4, MPI_INT, win); // and here
  MPI_Win_unlock(0, win);
"""),
    case("one origin under an exclusive lock", ranks=1, says=["no MPI_Win_flush"], example="""
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
  MPI_Get(&token, 1, MPI_INT, 0, 0, 1, MPI_INT, win); // and here
+ MPI_Win_flush_local(0, win);
  MPI_Put(data, 1, MPI_INT, 0, 0, 1, MPI_INT, win); // here
  MPI_Win_unlock(0, win);
"""),
    case("interleaved targets", says=["bytes 32 to 35", "no MPI_Win_fence"], example="""
  MPI_Datatype column;
  MPI_Type_vector(7, 1, 8, MPI_INT, &column);
  MPI_Type_commit(&column);
  MPI_Win_fence(0, win);
  if (rank == 0) MPI_Put(data, 7, MPI_INT, 2, 0, 1, column, win); // here
- if (rank == 1) MPI_Put(data, 7, MPI_INT, 2, 8, 1, column, win); // and here
+ if (rank == 1) MPI_Put(data, 7, MPI_INT, 2, 7, 1, column, win);
  MPI_Win_fence(0, win);
  MPI_Type_free(&column);
"""),
    case("two origins in one exposure", says=["MPI_Win_wait"], example="""
- MPI_Group all, origins;
- MPI_Comm_group(MPI_COMM_WORLD, &all);
- MPI_Group_excl(all, 1, (int[]){2}, &origins);
- if (rank == 2) MPI_Win_post(origins, 0, win), MPI_Win_wait(win);
- MPI_Group_free(&all), MPI_Group_free(&origins);
+ for (int origin = 0; rank == 2 && origin < 2; origin++) MPI_Win_post(only(origin), 0, win), MPI_Win_wait(win);
  if (rank < 2) MPI_Win_start(only(2), 0, win);
  if (rank < 2) MPI_Put(data, 1, MPI_INT, 2, 0, 1, MPI_INT, win); // here
  if (rank < 2) MPI_Win_complete(win);
"""),
    case("a broadcast from memory that is put to", ranks=2, example="""
  MPI_Win_fence(0, win);
  if (rank == 1) MPI_Put(data, 1, MPI_INT, 0, 0, 1, MPI_INT, win); // and here
+ MPI_Win_fence(0, win);
  MPI_Bcast(cells, 1, MPI_INT, 0, MPI_COMM_WORLD); // here
  MPI_Win_fence(0, win);
"""),
    case("a race after many ordered epochs", ranks=2, example="""
  for (int step = 0; step < 2000; step++) {
    MPI_Win_fence(0, win);
-   if (step % 2 == rank || step == 1999) MPI_Put(data, 1, MPI_INT, 0, step % 64, 1, MPI_INT, win); // here
+   if (step % 2 == rank) MPI_Put(data, 1, MPI_INT, 0, step % 64, 1, MPI_INT, win);
  }
  MPI_Win_fence(0, win);
"""),
    case("accumulates of two types", finding="window.mixed-accumulates", ranks=1, says=["basic types"], example="""
  MPI_Win_fence(0, win);
  MPI_Accumulate(data, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, win); // and here
- MPI_Accumulate(&(unsigned){1}, 1, MPI_UNSIGNED, 0, 0, 1, MPI_UNSIGNED, MPI_SUM, win); // here
+ MPI_Accumulate(data, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_MAX, win);
  MPI_Win_fence(0, win);
"""),
    variant("accumulates that are out of step", "window.mixed-accumulates", ranks=2, example="""
  void *memory;
  MPI_Win win;
  MPI_Win_allocate(64, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
  MPI_Win_fence(0, win);
- MPI_Accumulate((long[]){1, 2}, 2, MPI_LONG, 0, rank, 2, MPI_LONG, MPI_SUM, win); // here
+ MPI_Accumulate((long[]){1, 2}, 2, MPI_LONG, 0, 2 * rank, 2, MPI_LONG, MPI_SUM, win);
  MPI_Win_fence(0, win);
  MPI_Win_free(&win);
"""),
    case("an access after MPI_MODE_NOSUCCEED", finding="window.no-epoch", ranks=1, says=["NOSUCCEED"], example="""
- MPI_Win_fence(MPI_MODE_NOSUCCEED, win); // and here
+ MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
  MPI_Put(data, 1, MPI_INT, 0, 0, 1, MPI_INT, win); // here
  MPI_Win_fence(0, win);
"""),
    assertion("MPI_MODE_NOPUT at a fence", says=["MPI_MODE_NOPUT"], example="""
- MPI_Win_fence(rank == 0 ? MPI_MODE_NOPUT : 0, win); // here
+ MPI_Win_fence(rank == 1 ? MPI_MODE_NOPUT : 0, win);
  if (rank == 1) MPI_Put(data, 1, MPI_INT, 0, 0, 1, MPI_INT, win); // and here
  MPI_Win_fence(MPI_MODE_NOPUT, win);
"""),
    assertion("MPI_MODE_NOPUT at a post", ranks=1, says=["MPI_Win_post"], example="""
  MPI_Win_post(only(0), MPI_MODE_NOPUT, win); // here
  MPI_Win_start(only(0), 0, win);
- MPI_Put(data, 1, MPI_INT, 0, 0, 1, MPI_INT, win); // and here
+ MPI_Get(data, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
  MPI_Win_complete(win);
  MPI_Win_wait(win);
"""),
    assertion("MPI_MODE_NOSTORE", says=["MPI_MODE_NOSTORE"], example="""
  MPI_Win_fence(0, win);
- if (rank == 1) cells[5] = 1;
+ if (rank == 0) MPI_Put(&argc, 1, MPI_INT, 1, 5, 1, MPI_INT, win);
  MPI_Win_fence(MPI_MODE_NOSTORE, win); // here
"""),
    assertion("MPI_MODE_NOCHECK on a contended lock", says=["conflicting lock"], example="""
+ if (rank == 1) hear(0);
  if (rank == 0) MPI_Win_lock(MPI_LOCK_SHARED, 0, MPI_MODE_NOCHECK, win); // here
  if (rank == 1) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win); // and here
  MPI_Win_unlock(0, win);
+ if (rank == 0) tell(1);
"""),
    assertion("MPI_MODE_NOCHECK before the post", says=["no message or barrier"], example="""
  if (rank == 0) MPI_Win_post(only(1), MPI_MODE_NOCHECK, win); // and here
+ MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) MPI_Win_start(only(0), MPI_MODE_NOCHECK, win); // here
  rank == 0 ? MPI_Win_wait(win) : MPI_Win_complete(win);
"""),
    assertion("MPI_MODE_NOCHECK on one side", ranks=1, says=["the matching MPI_Win_start does not"], example="""
  MPI_Win_post(only(0), MPI_MODE_NOCHECK, win); // here
- MPI_Win_start(only(0), 0, win); // and here
+ MPI_Win_start(only(0), MPI_MODE_NOCHECK, win);
  MPI_Win_complete(win);
  MPI_Win_wait(win);
"""),
]


@pytest.mark.parametrize(("entry", "says"), VARIANTS)
def test_variant(workspace, entry, says):
    check_variant(workspace, entry, says)
