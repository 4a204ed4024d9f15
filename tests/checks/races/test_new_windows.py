"""A rank can be accessed before it has returned from the call that makes the window."""


def test_a_flag_orders_the_first_accesses_to_a_window(workspace):
    program = workspace.build_body("""
  for (int round = 0; round < 1000; round++) {
    int cells[16] = {0}, flag = 0;
    MPI_Win win;
    MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
    if (rank == 0) MPI_Put(&round, 1, MPI_INT, 2, 0, 1, MPI_INT, win), MPI_Win_flush(2, win);
    if (rank == 0) MPI_Accumulate(&argc, 1, MPI_INT, 2, 9, 1, MPI_INT, MPI_REPLACE, win);
    for (; rank == 1 && flag == 0; MPI_Win_flush(2, win)) MPI_Fetch_and_op(NULL, &flag, MPI_INT, 2, 9, MPI_NO_OP, win);
    if (rank == 1) MPI_Put(&round, 1, MPI_INT, 2, 0, 1, MPI_INT, win);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
  }""")
    workspace.run("-n", 3, program).assert_clean()
