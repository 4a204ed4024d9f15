"""A polling loop that can never end is a deadlock. One that can end by anything but MPI is not."""

from pathlib import Path

import pytest
from conftest import without_sanitizers
from errmsgs.examples import check_variant, variant

# The sanitizers' allocator never returns to an earlier state.
pytestmark = without_sanitizers

PROBE = "MPI_Iprobe(1, 0, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE)"

VARIANTS = [
    variant("a test of a send whose peer has finalized", "deadlock.finalized", ranks=2, flags=["-O2"], example="""
  MPI_Request request;
  int is_done = rank;
  if (rank == 0) MPI_Issend(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
+ if (rank == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  while (!is_done) MPI_Test(&request, &is_done, MPI_STATUS_IGNORE); // here
""", says=["this loop repeats for ever"]),
    variant("loops that probe for two tags and sleep", "deadlock.cycle", ranks=2, example="""
  int has_come = 0;
+ MPI_Request request;
+ MPI_Isend(NULL, 0, MPI_INT, 1 - rank, 1, MPI_COMM_WORLD, &request);
  for (int tag = 0; !has_come; tag = 1 - tag, usleep(1000))
    MPI_Iprobe(1 - rank, tag, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE); // here
  MPI_Recv(NULL, 0, MPI_INT, 1 - rank, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
+ MPI_Wait(&request, MPI_STATUS_IGNORE);
""", definitions="\n  #include <unistd.h>\n"),
    variant("a loop that allocates", "deadlock.finalized", ranks=2, example="""
  MPI_Request request;
  int count = rank;
  if (rank == 0) MPI_Irecv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
+ if (rank == 1) MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
  for (int *indices; count == 0; free(indices))
    MPI_Testsome(1, &request, &count, indices = malloc(sizeof(int)), MPI_STATUSES_IGNORE); // here
""", definitions="\n  #include <stdlib.h>\n"),
    variant("sends that cross and are tested", "deadlock.buffering", ranks=2, example="""
  MPI_Request request;
  MPI_Isend(NULL, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
+ MPI_Recv(NULL, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  for (int is_done = 0; !is_done;) MPI_Test(&request, &is_done, MPI_STATUS_IGNORE); // here
- MPI_Recv(NULL, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
"""),
]

FLAGS = ["-pthread", *(f"--include={name}.h" for name in ("pthread", "sys/mman", "time"))]

LOOPS_THAT_END = {
    "MPI_Wtime": f"for (double end = MPI_Wtime() + 0.5; !has_come && MPI_Wtime() < end;) {PROBE};",
    "time": f"for (time_t end = time(NULL) + 2; !has_come && time(NULL) < end;) {PROBE};",
    "rdtsc": f"for (unsigned long end = __builtin_ia32_rdtsc() + 1e9; __builtin_ia32_rdtsc() < end;) {PROBE};",
    "a count": f"for (int left = 500; !has_come && left > 0; left--, usleep(1000)) {PROBE};",
    "a count beyond the simulation": f"for (int left = 4500; !has_come && left > 0; left--, usleep(50)) {PROBE};",
    "a file": f'system("(sleep 0.5; touch stop) &"); while (!has_come && access("stop", F_OK) != 0) {PROBE};',
    "a mapped file": f"""system("printf 0 > flag; (sleep 0.5; printf 1 1<> flag) &");
        volatile char *flag = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fileno(fopen("flag", "r")), 0);
        while (!has_come && *flag == '0') {PROBE};""",
    "a signal": f"""void stop(int number) {{ is_stopped = number; }}
        signal(SIGALRM, stop), ualarm(500000, 0);
        while (!has_come && !is_stopped) {PROBE};""",
    "a thread": f"""void *stop(void *none) {{ usleep(500000), is_stopped = 1; return none; }}
        pthread_t thread;
        pthread_create(&thread, NULL, stop, NULL);
        while (!has_come && !is_stopped) {PROBE};
        pthread_join(thread, NULL);""",
}


@pytest.mark.parametrize("entry, says", VARIANTS)
def test_variant(workspace, entry, says):
    check_variant(workspace, entry, says)


@pytest.mark.parametrize("loop", LOOPS_THAT_END.values(), ids=LOOPS_THAT_END)
def test_a_loop_with_another_end_is_no_deadlock(workspace, loop):
    body = f"static volatile int is_stopped;\nint has_come = 0;\nif (rank == 0) {{ {loop} }}"
    # On a busy machine, a loop can last long enough for the notice of a stall.
    workspace.run("-n", 2, "--stall", 0, workspace.build_body(body, *FLAGS)).assert_clean()


@pytest.mark.skipif(" rdrand " not in Path("/proc/cpuinfo").read_text(), reason="the processor lacks RDRAND")
def test_a_loop_that_a_random_number_may_end_is_not_proved_endless(workspace):
    program = workspace.build_body(f"""
  __attribute__((noinline)) int is_lucky(void) {{
    unsigned long long number;
    return __builtin_ia32_rdrand64_step(&number) && number == 1;
  }}
  static int has_come;
  while (rank == 0 && !has_come && !is_lucky()) {PROBE};""", "-O2", "-mrdrnd")
    assert workspace.run("-n", 2, "--timeout", 2, program).ids == ["hang.timeout"]


def test_crossing_sends_are_found_after_many_proofs(workspace, speed_up_clock):
    speed_up_clock(20)
    result = workspace.run("-n", 2, "--stall", 0, workspace.build_body("""
  for (int step = 0; step <= 100; step++) {
    MPI_Request request;
    if (rank == 1 && step < 100) usleep(2000);
    if (rank == 1 && step == 100) MPI_Recv(NULL, 0, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) continue;
    MPI_Isend(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    for (int is_done = 0; !is_done;) MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    if (step == 100) MPI_Send(NULL, 0, MPI_INT, 1, 1, MPI_COMM_WORLD);
  }"""))
    assert (result.ids, result.unchecked.get("polled-sends")) == (["deadlock.buffering"], None), result.stderr


def test_a_loop_that_a_put_ends_is_no_deadlock(workspace):
    program = workspace.build_body(f"""
  static volatile int is_stopped;
  int has_come = 0;
  MPI_Win win;
  MPI_Win_create((int *)&is_stopped, sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_lock_all(0, win);
  if (rank == 1) MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 2) usleep(500000), MPI_Accumulate(&argc, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_REPLACE, win);
  while (rank == 0 && !has_come && !is_stopped) {PROBE}, MPI_Win_sync(win);
  MPI_Win_unlock_all(win);
  if (rank != 1) MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_free(&win);""")
    workspace.run("-n", 3, program).assert_clean()


def test_a_loop_that_is_endless_once_and_then_bounded(workspace):
    workspace.run("-n", 2, workspace.build_body("""
  for (int step = 0; step < 2; step++) {
    MPI_Request request;
    int is_done = 0, tries = 5;
    if (rank == 1 && step == 0) usleep(100000);
    if (rank == 1 && step == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) continue;
    MPI_Isend(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    do MPI_Test(&request, &is_done, MPI_STATUS_IGNORE), usleep(5000);
    while (!is_done && (step == 0 || --tries > 0));
    if (step == 1) MPI_Send(NULL, 0, MPI_INT, 1, 1, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }""")).assert_clean()


def test_crossing_sends_that_are_tested_until_a_deadline_are_said_to_be_unchecked(workspace):
    result = workspace.run("-n", 2, workspace.build_body("""
  MPI_Request request;
  int is_done = 0;
  MPI_Isend(NULL, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
  for (double end = MPI_Wtime() + 60; !is_done && MPI_Wtime() < end;) MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
  MPI_Recv(NULL, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);"""))
    result.assert_clean()
    assert "polled-sends" in result.unchecked
