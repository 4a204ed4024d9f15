"""Programs that are built with -fsanitize=mpi."""

from dataclasses import replace

import pytest
from conftest import BIN, ROOT, execute, without_sanitizers
from errmsgs.examples import check_variant, variant

pytestmark = without_sanitizers

HELPERS = """
  #include <omp.h>
  #include <string.h>

  int cells[64], data[64], sink;
  MPI_Request request;
  MPI_Win win;
"""


def touch(name, wrong, right, start="MPI_Irecv", says=()):
    definitions = HELPERS.replace("#include <omp.h>", "")
    return variant(name, "buffer.accessed", says=says, definitions=definitions, flags=["-fsanitize=mpi"], example=f"""
  int local[16] = {{0}};
  {start}(local + 4, 4, MPI_INT, 0, 0, MPI_COMM_SELF, &request); // and here
- {wrong}; // here
+ {right};
  MPI_Cancel(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
""")


def race(name, example, finding="window.race", ranks=2, flags=(), says=()):
    definitions = HELPERS if flags else HELPERS.replace("#include <omp.h>", "")
    return variant(name, finding, ranks=ranks, says=says, definitions=definitions, flags=["-fsanitize=mpi", *flags],
                   example=f"""
  MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);{example}  MPI_Win_free(&win);
""")


def team(name, body):
    """Rank 0 puts before a barrier, which rank 1 passes somewhere in a team of two."""
    return race(name, flags=["-fopenmp"], example=f"""
  if (rank == 0) {{
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
    MPI_Put(data, 1, MPI_INT, 1, 0, 1, MPI_INT, win); // and here
    MPI_Win_unlock(1, win);
    MPI_Barrier(MPI_COMM_WORLD);
  }} else {{
    #pragma omp parallel num_threads(2)
    {{{body}    }}
  }}
""")


VARIANTS = [
    touch("a load", "sink = local[argc + 6]", "sink = local[argc + 7]", says=["a load touches buf"]),
    touch("a store to a send buffer", "local[argc + 3] = 0", "sink = local[argc + 3]", start="MPI_Isend"),
    touch("a load that could be hoisted", "for (int at = 0; at < 9 * argc; at++) if (!data[at]) sink += local[4]",
          "for (int at = 0; at < 9 * argc; at++) if (data[at]) sink += local[4]"),
    touch("memcpy", "memcpy(data, local, 20)", "memcpy(data, local, 16)"),
    touch("memset", "memset(local + 7, 0, 4)", "memset(local + 8, 0, 4)", start="MPI_Isend"),
    touch("strcpy", 'strcpy((char *)local + 12, "four")', 'strcpy((char *)local + 12, "two")'),
    touch("an atomic update", "__atomic_fetch_add(local + 5, 1, __ATOMIC_RELAXED)",
          "if (__atomic_add_fetch(local + 8, 2, __ATOMIC_RELAXED) != 2) abort()"),
    race("the target's load", says=["rank 1's load and rank 0's MPI_Put"], example="""
  MPI_Win_fence(0, win);
  if (rank == 0) MPI_Put(data, 1, MPI_INT, 1, 40, 1, MPI_INT, win); // and here
+ MPI_Win_fence(0, win);
  for (int index = 0; index < 64 * argc; index++) sink += cells[index]; // here
  MPI_Win_fence(0, win);
"""),
    race("the target's strided stores", example="""
  MPI_Win_fence(0, win);
- if (rank == 0) MPI_Get(data, 2, MPI_INT, 1, 22, 2, MPI_INT, win); // and here
+ if (rank == 0) MPI_Get(data, 2, MPI_INT, 1, 24, 2, MPI_INT, win);
  for (int index = 64 * argc - 1; index >= 0; index -= 4) cells[index] = index; // here
  MPI_Win_fence(0, win);
"""),
    race("a store that no barrier follows", example="""
  cells[argc] = 1; // here
+ MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
  if (rank == 0) MPI_Get(data, 1, MPI_INT, 1, 1, 1, MPI_INT, win); // and here
  MPI_Win_unlock(1, win);
"""),
    race("data that a polled flag does not cover", example="""
  MPI_Win_lock_all(0, win);
  if (rank == 0) MPI_Put(data, 8, MPI_INT, 1, 8, 8, MPI_INT, win); // and here
+ MPI_Win_flush(1, win);
  if (rank == 0) MPI_Accumulate(&argc, 1, MPI_INT, 1, 0, 1, MPI_INT, MPI_REPLACE, win);
  while (rank == 1 && cells[0] == 0) MPI_Win_sync(win);
  memcpy(cells + 32, cells + 8, 32); // here
  MPI_Win_unlock_all(win);
"""),
    race("a flag that is reset before it has been seen", example="""
  MPI_Win_lock_all(0, win);
  if (rank == 0) MPI_Accumulate(&argc, 1, MPI_INT, 1, 0, 1, MPI_INT, MPI_REPLACE, win); // and here
+ for (; rank == 1 && sink == 0; MPI_Win_flush(1, win)) MPI_Fetch_and_op(NULL, &sink, MPI_INT, 1, 0, MPI_NO_OP, win);
  cells[0] = 0; // here
  MPI_Win_unlock_all(win);
"""),
    race("an array of flags", example="""
  MPI_Win_lock_all(0, win);
- if (rank == 0) MPI_Put(data, 4, MPI_INT, 1, 0, 4, MPI_INT, win); // and here
+ if (rank == 0) MPI_Accumulate(&argc, 1, MPI_INT, 1, 2, 1, MPI_INT, MPI_SUM, win);
  for (int index = 0; index < 8 * argc; index++) sink += cells[index]; // here
  MPI_Win_unlock_all(win);
"""),
    race("the store behind a false MPI_MODE_NOSTORE", finding="window.false-assertion", ranks=1, example="""
  MPI_Win_fence(0, win);
- cells[argc] = 0; // and here
+ sink = cells[argc];
  MPI_Win_fence(MPI_MODE_NOSTORE, win); // here
"""),
]

OPENMP_VARIANTS = [
    team("a barrier of the team", """
      #pragma omp master
      MPI_Barrier(MPI_COMM_WORLD);
+     #pragma omp barrier
      if (cells[0] != 0) abort(); // here
"""),
    team("a critical section", """
      static int is_there;
      if (omp_get_thread_num() == 0) MPI_Barrier(MPI_COMM_WORLD);
+     for (int is_seen = 0; !is_seen;) {
+       #pragma omp critical
+       is_seen = is_there |= omp_get_thread_num() == 0;
+     }
      if (cells[0] != 0) abort(); // here
"""),
    team("a task that is made too early", """
      #pragma omp master
      {
+       MPI_Barrier(MPI_COMM_WORLD);
        int own[argc + 1];
        own[argc] = 7;
        #pragma omp task firstprivate(own, argc)
        if (cells[0] != 0 || own[argc] != 7) abort(); // here
-       MPI_Barrier(MPI_COMM_WORLD);
      }
"""),
]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(("entry", "says"), VARIANTS)
def test_variant(workspace, each_compiler, level, entry, says):
    check_variant(workspace, replace(entry, flags=[*entry.flags, level]), says)


@pytest.mark.parametrize(("entry", "says"), OPENMP_VARIANTS)
def test_openmp_variant(workspace, entry, says):
    example = "  int main(int argc, char **argv) {\n  int rank;\n" + (
        "  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &rank);\n  MPI_Comm_rank(MPI_COMM_WORLD, &rank);"
        f"{entry.example}  MPI_Finalize();\n  }}\n")
    check_variant(workspace, replace(entry, example=example), says)


@pytest.mark.parametrize(("name", "ranks"), [("windows.c", 3), ("threads.c", 3), ("collectives.cpp", 3)])
def test_correct_programs_stay_silent(workspace, each_compiler, name, ranks):
    standard = "-std=gnu++20" if name.endswith(".cpp") else "-std=gnu11"
    program = workspace.compile(ROOT / "tests/programs" / name, standard, "-fsanitize=mpi", "-O1", "-pthread")
    workspace.run("-n", ranks, program).assert_clean()


def test_a_library_is_compiled_and_linked_in_steps(workspace, each_compiler):
    source = workspace.write("peek.cpp", 'extern "C" int peek(const int* value) {\n  return *value;\n}\n')
    code = workspace.compile(source, "-c", "-fPIC", "-fsanitize=mpi", "-Werror", name="peek.o")
    library = workspace.compile(code, "-shared", "-fsanitize=mpi", "-Werror", name="libpeek.so")
    result = workspace.run(workspace.build_body("""int peek(const int *);
        MPI_Request request;
        MPI_Iallreduce(MPI_IN_PLACE, &rank, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
        peek(&rank);
        MPI_Wait(&request, MPI_STATUS_IGNORE);""", "-Wl,--no-as-needed", library))
    assert result.ids == ["buffer.accessed"] and "peek.cpp:2" in result.stderr, result.stderr


MEETINGS = {
    "a barrier": "void meet(void) {\n#pragma omp barrier\n}\n",
    "atomics": "void meet(void) {\n  static _Atomic int arrived;\n  for (++arrived; arrived < 2;) continue;\n}\n",
}
FORMS_OF_CODE = {"libmeet.so": ["-shared", "-fPIC"], "meet.o": ["-c"], "stripped.o": ["-c", "-g0"]}


@pytest.mark.parametrize("form", FORMS_OF_CODE)
@pytest.mark.parametrize("meeting", MEETINGS)
def test_threads_meet_in_code_that_was_built_without_the_flag(workspace, meeting, form):
    result = run_threads_that_meet(workspace, MEETINGS[meeting], form)
    result.assert_clean()
    assert "thread-order" in result.unchecked


@pytest.mark.parametrize("form", ["libmeet.so", "meet.o"])
@pytest.mark.parametrize("text, ids", [(MEETINGS["atomics"], []), ("void meet(void) {}", ["window.race"])])
def test_threads_meet_in_code_that_was_built_with_the_flag(workspace, text, ids, form):
    result = run_threads_that_meet(workspace, text, form, "-fsanitize=mpi")
    assert result.ids == ids and "thread-order" not in result.unchecked


def run_threads_that_meet(workspace, text, form, *flags):
    library = workspace.compile(workspace.write("meet.c", text), *FORMS_OF_CODE[form], "-fopenmp", *flags, name=form)
    program = workspace.build("""#include <mpi.h>
        void meet(void);
        int cell, rank;
        int main(void) {
          MPI_Win win;
          MPI_Init_thread(0, 0, MPI_THREAD_FUNNELED, &rank);
          MPI_Comm_rank(MPI_COMM_WORLD, &rank);
          MPI_Win_create(&cell, sizeof cell, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
          MPI_Win_fence(0, win);
          if (rank == 0) MPI_Put(&rank, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
          #pragma omp parallel num_threads(2)
          {
            #pragma omp master
            MPI_Win_fence(0, win);
            meet();
            if (cell != 0) cell = 0;
          }
          MPI_Win_free(&win);
          MPI_Finalize();
        }""", "-fopenmp", "-fsanitize=mpi", libraries=[library])
    return workspace.run("-n", 2, program)


def test_threads_flush_each_others_accesses(workspace):
    program = workspace.build("""#include <mpi.h>
        #include <omp.h>
        int main(void) {
          static int cells[4];
          MPI_Win win;
          MPI_Init_thread(0, 0, MPI_THREAD_MULTIPLE, cells);
          MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
          MPI_Win_lock_all(0, win);
          #pragma omp parallel num_threads(4)
          for (int step = 0; step < 2000; step++) {
            MPI_Put(&step, 1, MPI_INT, 0, omp_get_thread_num(), 1, MPI_INT, win);
            MPI_Win_flush(0, win);
          }
          MPI_Win_unlock_all(win);
          MPI_Win_free(&win);
          MPI_Finalize();
        }""", "-fopenmp", "-fsanitize=mpi")
    workspace.run(program).assert_clean()


def test_a_library_that_annotates_its_locks_links(workspace, each_compiler):
    body = 'void AnnotateBenignRaceSized(), __tsan_acquire(); AnnotateBenignRaceSized(); __tsan_acquire(&rank);'
    workspace.run(workspace.build_body(body, "-fsanitize=mpi")).assert_clean()


def test_the_flag_can_stand_in_a_list_of_sanitizers(workspace):
    program = workspace.build_body("""MPI_Request request;
        MPI_Ibcast(&rank, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
        rank = argc << 40;
        MPI_Wait(&request, MPI_STATUS_IGNORE);""", "-w", "-fsanitize=shift,mpi")
    result = workspace.run(program)
    assert result.ids == ["buffer.accessed"] and "shift exponent 40" in result.stderr, result.stderr


def test_a_sanitizer_that_needs_the_same_hooks_is_refused():
    result = execute(BIN / "mpicc", "-fsanitize=mpi", "-fsanitize=undefined,address", "program.c")
    assert result.returncode == 1 and "cannot be combined with -fsanitize=address" in result.stderr


def test_an_optimized_load_of_a_bit_field_may_take_in_a_pending_neighbour(workspace, each_compiler):
    workspace.run(workspace.build_body("""
        static struct { char letter; unsigned low : 12, high : 12; } record;
        MPI_Request request;
        MPI_Irecv(&record.letter, 1, MPI_CHAR, 0, 0, MPI_COMM_SELF, &request);
        if (record.low == 5 && record.high == 7) abort();
        MPI_Cancel(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);""", "-O2", "-fsanitize=mpi")).assert_clean()


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_volatile_flags_may_be_polled_in_turn(workspace, each_compiler, level):
    workspace.run("-n", 2, workspace.build_body("""
        static int flags[4];
        const int one = 1;
        MPI_Win win;
        MPI_Win_create(flags, sizeof flags, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
        MPI_Win_lock_all(0, win);
        for (int index = 0; index < 4 * argc; index++) {
          if (rank == 0) MPI_Accumulate(&one, 1, MPI_INT, 1, index, 1, MPI_INT, MPI_REPLACE, win);
          if (rank == 0) MPI_Win_flush(1, win);
          while (rank == 1 && ((volatile int *)flags)[index] == 0) continue;
        }
        MPI_Win_unlock_all(win);
        MPI_Win_free(&win);""", level, "-fsanitize=mpi")).assert_clean()


@pytest.mark.parametrize("qualifier, ids", [("volatile", []), ("", ["window.race"])], ids=["volatile", "plain"])
def test_another_rank_may_poll_a_volatile_store(workspace, each_compiler, qualifier, ids):
    result = workspace.run("-n", 2, workspace.build_body(f"""
        static char flag, seen;
        MPI_Win win;
        MPI_Win_create(&flag, 1, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
        MPI_Win_lock_all(0, win);
        if (rank == 1) *({qualifier} char *)&flag = 1, MPI_Win_sync(win);
        for (; rank == 0 && !seen; MPI_Win_flush(1, win)) MPI_Get(&seen, 1, MPI_CHAR, 1, 0, 1, MPI_CHAR, win);
        MPI_Win_unlock_all(win);
        MPI_Win_free(&win);""", "-fsanitize=mpi"))
    assert result.ids == ids
