"""Buffers against the variables that debug information describes."""

from dataclasses import replace
from pathlib import Path

import pytest
from conftest import without_sanitizers
from errmsgs.examples import check_variant, variant

TYPES = """
  #include <stddef.h>

  struct cell { double volume; int id; char flag; float scratch[3]; };
  long global_counts[3];

  static MPI_Datatype cell_type(MPI_Aint offset_of_id, MPI_Aint extent) {
    MPI_Datatype fields, type;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, offset_of_id}, (MPI_Datatype[]){MPI_DOUBLE, MPI_INT},
                           &fields);
    MPI_Type_create_resized(fields, 0, extent, &type);
    MPI_Type_free(&fields);
    MPI_Type_commit(&type);
    return type;
  }
"""


def case(name, finding, example, definitions="", **fields):
    return variant(name, finding, example, definitions=TYPES + definitions, **fields)


def overrun(name, example, **fields):
    return case(name, "buffer.overrun", example, **fields)


# These are found in optimized code too.
NAMED = [
    overrun("a local array", says=["needs 20 bytes, but the variable 'values' has 16", "int values[4]"], example="""
  int values[4] = {0}; // and here
- MPI_Bcast(values, 5, MPI_INT, 0, MPI_COMM_WORLD); // here
+ MPI_Bcast(values, 4, MPI_INT, 0, MPI_COMM_WORLD);
  printf("%.0d", values[0]);
"""),
    overrun("a global array", says=["'global_counts' has 24"], example="""
- MPI_Bcast(global_counts + 1, 3, MPI_LONG, 0, MPI_COMM_WORLD); // here
+ MPI_Bcast(global_counts + 1, 2, MPI_LONG, 0, MPI_COMM_WORLD);
"""),
    case("a static matrix", "variable.type", says=["grid[1][2], of type float"], suits_sanitizers=True, example="""
  static float grid[4][8]; // and here
- MPI_Bcast(&grid[1][2], 2, MPI_INT, 0, MPI_COMM_WORLD); // here
+ MPI_Bcast(&grid[1][2], 2, MPI_FLOAT, 0, MPI_COMM_WORLD);
"""),
    case("a wrong offset", "variable.type", says=["MPI_INT", "cells[0].flag"], suits_sanitizers=True, example="""
  static struct cell cells[3];
- MPI_Datatype type = cell_type(12, sizeof(struct cell));
+ MPI_Datatype type = cell_type(8, sizeof(struct cell));
  MPI_Bcast(cells, 3, type, 0, MPI_COMM_WORLD); // here
  MPI_Type_free(&type);
"""),
    case("a wrong extent", "variable.type", says=["MPI_DOUBLE", "cells[0].scratch[0]"], example="""
  static struct cell cells[3];
- MPI_Datatype type = cell_type(8, 16);
+ MPI_Datatype type = cell_type(8, sizeof(struct cell));
  MPI_Bcast(cells, 3, type, 0, MPI_COMM_WORLD); // here
  MPI_Type_free(&type);
"""),
]

UNOPTIMIZED = [
    overrun("a caller's array", definitions="""
  static void share(int *data, int count) { MPI_Bcast(data, count, MPI_INT, 0, MPI_COMM_WORLD); } // here
  static void pass_on(int *data, int count) { share(data, count); }
""", example="""
  int values[4] = {0}, *alias = values; // and here
- pass_on(alias, 5);
+ pass_on(alias, 4);
"""),
    case("the address of a pointer", "variable.type", says=["values, of type double *"], example="""
  double *values = calloc(1, sizeof(double)); // and here
- MPI_Bcast(&values, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD); // here
+ MPI_Bcast(values, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  free(values);
"""),
    case("the address of a pointer to characters", "variable.type", example="""
  char *text = calloc(8, 1);
- MPI_Bcast(&text, 8, MPI_CHAR, 0, MPI_COMM_WORLD); // here
+ MPI_Bcast(text, 8, MPI_CHAR, 0, MPI_COMM_WORLD);
  free(text);
"""),
    case("a character for each int", "variable.type", example="""
  int done[8] = {1};
- MPI_Bcast(done, 8, MPI_CHAR, 0, MPI_COMM_WORLD); // here
+ MPI_Bcast(done, sizeof done, MPI_CHAR, 0, MPI_COMM_WORLD);
"""),
    case("padding", "variable.type", says=["padding in pair"], example="""
  struct { int first; double second; } pair = {0};
- MPI_Bcast(&pair, 2, MPI_INT, 0, MPI_COMM_WORLD); // here
+ MPI_Bcast(&pair, 1, MPI_INT, 0, MPI_COMM_WORLD);
"""),
    case("the pair of MPI_MAXLOC", "variable.type", says=["best[1]"], example="""
- double best[2] = {1, 0};
+ struct { double value; int rank; } best[1] = {{1, 0}};
  MPI_Allreduce(MPI_IN_PLACE, best, 1, MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD); // here
"""),
    case("a member from MPI_BOTTOM", "variable.type", says=["step, of type long"], example="""
  static double time;
- long step = 0; // and here
+ int step = 0;
  MPI_Datatype state;
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){(MPI_Aint)&time, (MPI_Aint)&step},
                         (MPI_Datatype[]){MPI_DOUBLE, MPI_INT}, &state);
  MPI_Type_commit(&state);
  MPI_Bcast(MPI_BOTTOM, 1, state, 0, MPI_COMM_WORLD); // here
  MPI_Type_free(&state);
"""),
    case("the pointers to a matrix's rows", "variable.pointee", says=["rows[0], of type double *"], example="""
  double **rows = calloc(2, sizeof *rows); // and here
  rows[0] = calloc(2, sizeof **rows);
- MPI_Bcast(rows, 2, MPI_DOUBLE, 0, MPI_COMM_WORLD); // here
+ MPI_Bcast(rows[0], 2, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  free(rows[0]), free(rows);
"""),
    case("a struct on the heap", "variable.pointee", says=["cells[0].scratch[0]"], example="""
  struct cell *cells = calloc(3, sizeof *cells);
- MPI_Datatype type = cell_type(8, 16);
+ MPI_Datatype type = cell_type(8, sizeof(struct cell));
  MPI_Bcast(cells, 3, type, 0, MPI_COMM_WORLD); // here
  MPI_Type_free(&type);
  free(cells);
"""),
    case("an aligned int for a detached buffer", "variable.not-pointer", example="""
- struct { _Alignas(void *) int address; int size; } detached;
+ struct { void *address; int size; } detached;
  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
  MPI_Buffer_detach(&detached.address, &detached.size); // here
"""),
    case("too few dimensions", "argument.too-short", says=["dims needs 3 elements", "room for 2"], example="""
- int dims[2] = {0}; // and here
+ int dims[3] = {0};
  MPI_Dims_create(8, 3, dims); // here
"""),
    case("a name that does not fit", "argument.too-short", example="""
- char name[8]; // and here
+ char name[MPI_MAX_OBJECT_NAME];
  MPI_Comm_get_name(MPI_COMM_WORLD, name, &argc); // here
"""),
]

SIZED_AT_RUN_TIME = [
    overrun("an array of run-time size", ranks=2, says=["'all' has 4"], example="""
- int all[argc]; // and here
+ int all[argc + 1];
  MPI_Allgather(&rank, 1, MPI_INT, all, 1, MPI_INT, MPI_COMM_WORLD); // here
"""),
    case("a matrix of run-time size", "variable.type", example="""
  double grid[argc + 1][3];
- MPI_Bcast(grid[1], 3, MPI_LONG, 0, MPI_COMM_WORLD); // here
+ MPI_Bcast(grid[1], 3, MPI_DOUBLE, 0, MPI_COMM_WORLD);
"""),
]


@pytest.mark.parametrize(("entry", "says"), NAMED + UNOPTIMIZED)
def test_variant(workspace, each_compiler, entry, says):
    check_variant(workspace, entry, says)


@pytest.mark.parametrize(("entry", "says"), NAMED)
def test_optimized_variant(workspace, each_compiler, entry, says):
    check_variant(workspace, replace(entry, flags=["-O2"]), says)


@pytest.mark.parametrize(("entry", "says"), SIZED_AT_RUN_TIME)
def test_variant_with_gcc(workspace, entry, says):
    check_variant(workspace, entry, says)


@without_sanitizers
@pytest.mark.parametrize("flags", ["-gdwarf-4", "-gsplit-dwarf", "-no-pie"])
def test_other_forms_of_program(workspace, each_compiler, flags):
    body = """static long total; long part = 0;
        MPI_Reduce(&part, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);"""
    result = workspace.run(workspace.build_body(body, flags, cwd=workspace.folder))
    assert "part, of type long" in result.stderr and "total, of type long" in result.stderr, result.stderr


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_what_is_legal_is_silent(workspace, each_compiler, level):
    program = workspace.compile(Path(__file__).parent / "legal_types.cpp", "-std=c++20", level)
    workspace.run("-n", 2, program).assert_clean()


@pytest.mark.parametrize("count, ids", [(4, []), (5, ["buffer.overrun"])])
def test_a_library_without_debug_information_does_not_hide_the_programs_variables(workspace, count, ids):
    library = workspace.build("""
        #include <mpi.h>
        void share(int *values, int count) {
          MPI_Bcast(values, 1, MPI_INT, 0, MPI_COMM_SELF);
          MPI_Bcast(values, count, MPI_INT, 0, MPI_COMM_SELF);
        }""", "-shared", "-fPIC", "-s", name="libshare.so")
    program = workspace.build_body(f"""
        void share(int *values, int count);
        int values[4] = {{0}};
        share(values, {count});""", libraries=[library])
    result = workspace.run(program)
    assert result.ids == ids, result.stderr
    assert "no-debug-information" in result.unchecked


@pytest.mark.parametrize("count, ids", [(4, []), (5, ["buffer.overrun"])])
def test_code_without_debug_information_does_not_hide_its_neighbours_variables(workspace, count, ids):
    def stripped_object(name):
        return workspace.build(f"""
            #include <mpi.h>
            void {name}(void) {{
              int value = 0;
              MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_SELF);
            }}""", "-c", "-g0", name=f"{name}.o")

    body = f"""
        void below(void), above(void);
        below();
        above();
        int values[4] = {{0}};
        MPI_Bcast(values, {count}, MPI_INT, 0, MPI_COMM_SELF);"""
    result = workspace.run(workspace.build_body(body, stripped_object("below"), libraries=[stripped_object("above")]))
    assert result.ids == ids, result.stderr
    assert "no-debug-information" in result.unchecked
