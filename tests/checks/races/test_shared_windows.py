"""Loads and stores of different ranks in a shared window."""

import pytest
from conftest import without_sanitizers

pytestmark = without_sanitizers

PROGRAM = """
  int unit, *table;
  MPI_Aint bytes;
  MPI_Win win;
  MPI_Win_allocate_shared(64 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &table, &win);
  MPI_Win_shared_query(win, 0, &bytes, &unit, &table);
  int *flag = &table[60];
  MPI_Win_lock_all(0, win);
  if (rank == atoi(argv[1])) usleep(50000);
  if (rank == 1) {{
    for (int index = 0; index < 16; index++) table[index] = index;
    {tell}
  }}
  {between}
  if (rank == atoi(argv[2])) {{
    {wait}
    for (int index = 0; index < 16; index++) bytes += table[index];
  }}
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);"""
SYNC = "MPI_Win_sync(win);"
ORDERS = {
    "a barrier": ("", SYNC + "MPI_Barrier(MPI_COMM_WORLD);" + SYNC, ""),
    "atomics": ("__atomic_store_n(flag, 1, __ATOMIC_RELEASE);", "",
                "while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE));"),
    "a volatile flag": ("*(volatile int *)flag = 1;", "", "while (!*(volatile int *)flag);"),
    "a polled flag": (SYNC + "*flag = 1;" + SYNC, "", "do " + SYNC + " while (!*flag);"),
}


def results(workspace, tell, between, wait, *flags):
    """The reader is the table's owner or a third rank, and either it or the writer is late."""
    program = workspace.build_body(PROGRAM.format(tell=tell, between=between, wait=wait), *flags)
    return [workspace.run("-n", 3, program, late, reader) for late, reader in [(0, 0), (1, 0), (1, 2), (2, 2)]]


@pytest.mark.parametrize("between", ["", SYNC])
def test_a_table_that_is_read_unordered(workspace, each_compiler, between):
    for result in results(workspace, "", between, "", "-fsanitize=mpi"):
        assert result.ids == ["window.race"], result.stderr
        assert {location["stack"][0]["line"] for location in result.findings[0]["locations"]} == {20, 26}


@pytest.mark.parametrize("order", ORDERS)
def test_what_orders_the_ranks(workspace, each_compiler, order):
    for result in results(workspace, *ORDERS[order], "-fsanitize=mpi"):
        result.assert_clean()


def test_without_the_flag_it_is_said_to_be_unchecked(workspace):
    assert "shared-windows" in results(workspace, "", "", "")[0].unchecked
