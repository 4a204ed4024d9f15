"""What went unchecked is in every report, and on the terminal only with a finding or a cap."""

import pytest
from conftest import without_sanitizers

BUFFER = "int value = 0; MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);"
LEAK = "MPI_Comm comm; MPI_Comm_dup(MPI_COMM_WORLD, &comm);"


@without_sanitizers
def test_a_clean_run_has_nothing_unchecked(workspace):
    result = workspace.run(workspace.build_body(BUFFER))
    result.assert_clean()
    assert result.unchecked == {}


def test_what_is_off_is_told_only_beside_a_finding(workspace):
    clean = workspace.run("--track-heap", "no", workspace.build_body(BUFFER, "-g0"))
    clean.assert_clean()
    assert sorted(clean.unchecked) == ["heap", "no-debug-information"]

    program = workspace.build_body(BUFFER + LEAK)
    (workspace.folder / "program.c").unlink()
    result = workspace.run("--track-heap", "no", program)
    assert "strictmpi: not checked: heap, no-source (strictmpi explain ID)\n" in result.stderr
    assert "source file cannot be read" in workspace.strictmpi("explain", "no-source").stdout


CAPS = {
    "access-history": """
        int *slots;
        MPI_Win win;
        MPI_Win_allocate(140000 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &slots, &win);
        MPI_Win_lock_all(0, win);
        for (int slot = 0; slot < 140000; slot++) {
          MPI_Put(&rank, 1, MPI_INT, 0, slot, 1, MPI_INT, win);
          MPI_Win_flush_local(0, win);
        }
        MPI_Win_unlock_all(win), MPI_Win_free(&win);""",
    "long-datatypes": """
        enum { BLOCKS = 1100000 };
        static int offsets[BLOCKS];
        static char data[2 * BLOCKS];
        MPI_Datatype type;
        for (int block = 0; block < BLOCKS; block++) offsets[block] = 2 * (block * 7L % BLOCKS);
        MPI_Type_create_indexed_block(BLOCKS, 1, offsets, MPI_CHAR, &type), MPI_Type_commit(&type);
        MPI_Sendrecv(NULL, 0, MPI_CHAR, 0, 0, data, 1, type, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
        MPI_Type_free(&type);""",
}


@pytest.mark.parametrize("cap", CAPS)
def test_a_cap_is_told_in_one_line_and_in_every_format(workspace, cap):
    result = workspace.run("--report", "a.sarif:a.xml:a.html", workspace.build_body(CAPS[cap]))
    entry = result.unchecked[cap]
    assert (result.status, result.ids, entry["limit"], entry["ranks"]) == (0, [], True, [0])
    [line] = result.stderr.splitlines()
    for text in [line, *((workspace.folder / name).read_text() for name in ("a.sarif", "a.xml", "a.html"))]:
        assert entry["text"] in text


def test_the_counts_of_a_rank_that_crashes_are_said_to_be_short(workspace):
    result = workspace.run(workspace.build_body("""
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
        for (int step = 0; step < 300; step++) MPI_Send(NULL, 0, MPI_INT, 9, 0, MPI_COMM_WORLD);
        raise(SIGKILL);"""))
    assert {"killed-ranks", "error-records"} <= set(result.unchecked)
