"""A small fetch from an allocated or shared window needs no answer, and still comes after the writer of its value."""

import pytest

MAPPED_WINDOWS = {
    "small": "MPI_Win_allocate(2048, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win)",
    "large": "MPI_Win_allocate(2 << 20, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win)",
    "shared": "MPI_Win_allocate_shared(2048, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win)",
}
ALL_WINDOWS = {
    **MAPPED_WINDOWS,
    "created": "MPI_Win_create(cells = alloca(64), 64, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win)",
}
WINDOWS = pytest.mark.parametrize("window", MAPPED_WINDOWS.values(), ids=MAPPED_WINDOWS)
BUILDS = pytest.mark.parametrize("flags", [[], ["-fsanitize=mpi"]], ids=["plain", "sanitized"])
# The ranks take turns through bare system calls, since StrictMPI counts the input that it sees as an order.
TURNS = """
#include <alloca.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>
static void reach(int step) { syscall(SYS_mkdirat, AT_FDCWD, (char[]){'a' + step, 0}, 0700); }
static void await(int step) { while (syscall(SYS_faccessat, AT_FDCWD, (char[]){'a' + step, 0}, F_OK)) usleep(1000); }
"""

# Where cores are shared, some fetches are messages all the same.
pytestmark = pytest.mark.usefixtures("many_cores")


def build(workspace, body, *flags):
    header = workspace.folder / "turns.h"
    header.write_text(TURNS)
    return workspace.build_body(body, *flags, "-include", header)


def with_windows(body, window):
    """`win` is the window under test, and `data` a small one."""
    return f"""
  int *cells, *data_cells, value = 0, one = 1;
  MPI_Win win, data;
  MPI_Request request;
  {window};
  MPI_Win_allocate(16 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &data_cells, &data);
  for (int index = 0; index < 16; index++) cells[index] = data_cells[index] = 0;
  MPI_Win_lock_all(0, win), MPI_Win_lock_all(0, data);
  MPI_Barrier(MPI_COMM_WORLD);{body}  MPI_Win_unlock_all(win), MPI_Win_unlock_all(data);
  MPI_Win_free(&win), MPI_Win_free(&data);
"""


def run_while_target_is_stopped(workspace, window, flags, first_fetch, accesses):
    body = with_windows(f"""
  int target = getpid();
  MPI_Bcast(&target, 1, MPI_INT, 1, MPI_COMM_WORLD);
  if (rank == 1) reach(0), await(1);
  if (rank == 0) {{
    await(0);
    {first_fetch};
    kill(target, SIGSTOP);{accesses}
    kill(target, SIGCONT);
    reach(1);
  }}
""", window)
    workspace.run("-n", 2, build(workspace, body, *flags)).assert_clean()


@BUILDS
@WINDOWS
def test_atomic_operations_and_gets_complete_while_their_target_is_stopped(workspace, window, flags):
    first_fetch = "MPI_Fetch_and_op(NULL, &value, MPI_INT, 1, 0, MPI_NO_OP, win), MPI_Win_flush(1, win)"
    run_while_target_is_stopped(workspace, window, flags, first_fetch, """
    for (int cell = 1, expected = 2, compared = 1; cell < 16; cell++) {
      MPI_Accumulate(&one, 1, MPI_INT, 1, cell, 1, MPI_INT, MPI_SUM, win), MPI_Win_flush(1, win);
      MPI_Compare_and_swap(&expected, &compared, &value, MPI_INT, 1, cell, win), MPI_Win_flush(1, win);
      if (value != 1) return 1;
      MPI_Fetch_and_op(&cell, &value, MPI_INT, 1, cell, MPI_SUM, win), MPI_Win_flush(1, win);
      if (value != expected) return 1;
      MPI_Get(&value, 1, MPI_INT, 1, cell, 1, MPI_INT, win), MPI_Win_flush(1, win);
      if (value != expected + cell) return 1;
    }""")


LOCAL_GETS = {
    "local flush": "MPI_Get(&value, 1, MPI_INT, 1, {0}, 1, MPI_INT, win), MPI_Win_flush_local(1, win)",
    "request": "MPI_Rget(&value, 1, MPI_INT, 1, {0}, 1, MPI_INT, win, &request), MPI_Wait(&request, MPI_STATUS_IGNORE)",
}


@BUILDS
@WINDOWS
@pytest.mark.parametrize("get", LOCAL_GETS.values(), ids=LOCAL_GETS)
def test_gets_without_a_flush_complete_while_their_target_is_stopped(workspace, window, flags, get):
    run_while_target_is_stopped(workspace, window, flags, get.format(0), f"""
    for (int cell = 1; cell < 16; cell++) {{
      value = 1;
      {get.format("cell")};
      if (value != 0) return 1;
    }}""")


USE_DATA = "MPI_Sendrecv(&one, 1, MPI_INT, 0, 0, data_cells, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE)"
PUT_DATA = "MPI_Put(&one, 1, MPI_INT, 1, 0, 1, MPI_INT, data), MPI_Win_flush(1, data)"
STORE_FLAG = "*(volatile int *)&cells[1] = 1"
ADD_TO_FLAG = "MPI_Accumulate(&one, 1, MPI_INT, 1, 1, 1, MPI_INT, MPI_SUM, win), MPI_Win_flush(1, win)"
MANY_EVENTS = "for (int round = 0; round < 300; round++) MPI_Win_lock_all(0, own), MPI_Win_unlock_all(own)"
# What the target and a third rank do, so that rank 0 sees the flag only after their access to the data.
WRITERS = {
    "the target's buffer": (f"{USE_DATA}; {STORE_FLAG}", ""),
    "the target's put": (f"{PUT_DATA}; {STORE_FLAG}", ""),
    "the target's put after many events": (f"{MANY_EVENTS}; {PUT_DATA}; {STORE_FLAG}", ""),
    "another rank's accumulate": ("", f"{PUT_DATA}; {ADD_TO_FLAG}"),
    "a message to the target": (f"MPI_Wait(&message, MPI_STATUS_IGNORE); {STORE_FLAG}",
                                f"{PUT_DATA}; MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD)"),
    "a file that the target reads": (f'while (access("done", F_OK) != 0) usleep(1000); {STORE_FLAG}',
                                     f'{PUT_DATA}; close(creat("done", 0600))'),
    "a flag that the target polls": (f"while (*(volatile int *)&data_cells[8] == 0) continue; {STORE_FLAG}",
                                     f"{PUT_DATA}; MPI_Accumulate(&one, 1, MPI_INT, 1, 8, 1, MPI_INT, MPI_SUM, data)"),
}


def get(cell):
    return f"MPI_Get(&value, 1, MPI_INT, 1, {cell}, 1, MPI_INT, win), MPI_Win_flush(1, win)"


def fetch(cell, into="value"):
    return f"MPI_Fetch_and_op(NULL, &{into}, MPI_INT, 1, {cell}, MPI_NO_OP, win)"


FETCH_FLAG = "MPI_Rget_accumulate(NULL, 0, MPI_INT, &value, 1, MPI_INT, 1, 1, 1, MPI_INT, MPI_NO_OP, win, &request)"
GET_FLAG = "MPI_Rget(&value, 1, MPI_INT, 1, 1, 1, MPI_INT, win, &request)"
EARLY_FETCH = f"{fetch(0)}, MPI_Win_flush(1, win)"


def check_flag_after_data(workspace, window, flags, target, third, early=EARLY_FETCH, late="", poll=FETCH_FLAG):
    """Rank 0 runs `early` and `late` around the others' writes. The pauses only make direct polls likely."""
    body = with_windows(f"""
  static int other;
  MPI_Win own;
  MPI_Request message = MPI_REQUEST_NULL;
  MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, MPI_COMM_SELF, &own);
  if (rank == 1 && {int("&message" in target)}) MPI_Irecv(NULL, 0, MPI_INT, 2, 0, MPI_COMM_WORLD, &message);
  usleep(rank == 0 ? 30000 : 60000);
  if (rank == 1) {{ {target}; }}
  if (rank == 2) {{ {third}; }}
  if (rank == 0) {{
    {early};
    usleep(70000);
    {late};
    for (value = 0; value == 0;) {poll}, MPI_Wait(&request, MPI_STATUS_IGNORE);
    {PUT_DATA};
  }}
  if (rank != 0) usleep(100000);
  MPI_Win_free(&own);
""", window)
    workspace.run("-n", 3, build(workspace, body, *flags)).assert_clean()


@BUILDS
@pytest.mark.parametrize("window", ALL_WINDOWS.values(), ids=ALL_WINDOWS)
@pytest.mark.parametrize("target, third", WRITERS.values(), ids=WRITERS)
def test_a_fetch_comes_after_the_writer_of_its_flag(workspace, window, flags, target, third):
    check_flag_after_data(workspace, window, flags, target, third)


TAKE_REPLY = "for (int n = 0; n < 20; n++) usleep(1000), MPI_Iprobe(0, 0, MPI_COMM_SELF, &value, MPI_STATUS_IGNORE)"
BY_TARGET = WRITERS["the target's buffer"]
BY_THIRD = WRITERS["another rank's accumulate"]
# What rank 0 does before it polls, none of which teaches it of the flag's writer.
READERS = {
    "a get of another cell": (BY_THIRD, {"late": get(0)}),
    "a fetch that is not completed": (BY_THIRD, {"late": f"{fetch(1, 'other')}; {TAKE_REPLY}"}),
    "a get before the flag": (BY_TARGET, {"early": get(0), "poll": GET_FLAG}),
    "a fetch between two flags": ((f"*(volatile int *)&cells[2] = 1, usleep(40000); {BY_TARGET[0]}", ""),
                                  {"early": f"usleep(50000), {EARLY_FETCH}"}),
}


@BUILDS
@WINDOWS
@pytest.mark.parametrize("writers, reader", READERS.values(), ids=READERS)
def test_an_earlier_fetch_does_not_keep_a_later_one_from_learning(workspace, window, flags, writers, reader):
    check_flag_after_data(workspace, window, flags, *writers, **reader)


@BUILDS
@WINDOWS
@pytest.mark.parametrize("is_flushed", [False, True])
def test_a_direct_get_races_with_a_put_unless_it_is_flushed(workspace, window, flags, is_flushed):
    body = with_windows(f"""
  for (int cell = 0; rank == 0 && cell < 9; cell++) {{
    MPI_Get(&value, 1, MPI_INT, 1, cell, 1, MPI_INT, win);
    if (cell < 8 || {int(is_flushed)}) MPI_Win_flush(1, win);
  }}
  if (rank == 0) MPI_Put(&one, 1, MPI_INT, 1, 8, 1, MPI_INT, win);
""", window)
    result = workspace.run("-n", 2, workspace.build_body(body, *flags))
    assert result.ids == ([] if is_flushed else ["window.race"]), result.stderr


@WINDOWS
def test_a_get_sees_the_update_of_a_fetch_that_is_complete_at_its_origin(workspace, window):
    body = with_windows("""
  static int ones[512], before[512];
  for (int index = 0; index < 512; index++) ones[index] = 1;
  for (int round = 0; rank == 0 && round < 3000; round++) {
    MPI_Get_accumulate(ones, 512, MPI_INT, before, 512, MPI_INT, 1, 0, 512, MPI_INT, MPI_SUM, win);
    MPI_Win_flush_local(1, win);
    MPI_Get(&value, 1, MPI_INT, 1, 511, 1, MPI_INT, win), MPI_Win_flush(1, win);
    if (value != before[511] + 1) return 1;
  }
  MPI_Barrier(MPI_COMM_WORLD);
""", window)
    workspace.run("-n", 2, workspace.build_body(body)).assert_clean()


@pytest.mark.parametrize("pause", [0, 2000])
@pytest.mark.parametrize("window", ALL_WINDOWS.values(), ids=ALL_WINDOWS)
def test_a_flag_that_answers_a_large_put_comes_after_it(workspace, window, pause):
    """Without a pause a fetch is mostly under way, so that the put has to wait for its target."""
    body = with_windows(f"""
  enum {{ kInts = 8192 }};
  static int source[kInts];
  volatile int *bulk_cells;
  MPI_Win bulk;
  MPI_Win_allocate(sizeof source, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &bulk_cells, &bulk);
  bulk_cells[kInts - 1] = 0;
  MPI_Win_lock_all(0, bulk);
  for (int round = 1; round < 16; round++) {{
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 2) {{
      usleep(5000);
      MPI_Put(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, data), MPI_Win_flush(0, data);
      source[kInts - 1] = round;
      MPI_Put(source, kInts, MPI_INT, 1, 0, kInts, MPI_INT, bulk);
      usleep(4 * {pause});
      MPI_Win_flush(1, bulk);
    }}
    while (rank == 1 && bulk_cells[kInts - 1] != round) continue;
    if (rank == 1) *(volatile int *)&cells[1] = round, usleep(4 * {pause});
    while (rank == 0 && value != round) usleep({pause}), {GET_FLAG}, MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (rank == 0) MPI_Put(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, data), MPI_Win_flush(0, data);
  }}
  MPI_Win_unlock_all(bulk);
  MPI_Win_free(&bulk);
""", window)
    workspace.run("-n", 3, build(workspace, body)).assert_clean()


PUT_TO_LAST = "MPI_Put(&one, 1, MPI_INT, 3, 0, 1, MPI_INT, data), MPI_Win_flush(3, data)"


@pytest.mark.parametrize("gets_again", [False, True])
def test_a_repeated_put_races_with_a_rank_that_has_learnt_only_of_the_first(workspace, gets_again):
    body = with_windows(f"""
  if (rank == 0) {get(0)}, reach(0);
  for (volatile int step = 0; rank == 1 && step < 4; step += 2) await(step), {PUT_TO_LAST}, reach(step + 1);
  if (rank == 0) {{
    await(1), {get(1)}, reach(2), await(3);
    if ({int(gets_again)}) {get(2)};
    {PUT_TO_LAST};
    reach(4);
  }}
  await(4);
""", MAPPED_WINDOWS["large"])
    result = workspace.run("-n", 4, build(workspace, body))
    assert result.ids == ([] if gets_again else ["window.race"]), result.stderr


@pytest.mark.parametrize("cell", [0, 8])
def test_a_store_that_was_made_known_is_no_answer_to_a_later_put(workspace, cell):
    """Only cell 8 tells of rank 2's puts."""
    body = with_windows(f"""
  if (rank == 1) cells[0] = 1, MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD), reach(0);
  if (rank == 2) {{
    await(0), {PUT_TO_LAST};
    MPI_Accumulate(&one, 1, MPI_INT, 1, 8, 1, MPI_INT, MPI_SUM, win), MPI_Win_flush(1, win), reach(1);
  }}
  if (rank == 0) {{
    MPI_Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE), await(1);
    {fetch(cell)}, MPI_Win_flush(1, win);
    {PUT_TO_LAST};
    reach(2);
  }}
  await(2);
""", MAPPED_WINDOWS["small"])
    result = workspace.run("-n", 4, build(workspace, body))
    assert result.ids == ([] if cell == 8 else ["window.race"]), result.stderr
