"""A buffered message takes its room until its reception happens before the next buffered send, whoever is late."""

import pytest

PROGRAM = """
  static int values[1000], size;
  static char space[sizeof values + MPI_BSEND_OVERHEAD];
  void *detached;
  MPI_Request request;
  MPI_Buffer_attach(space, sizeof space);
  for (int step = 0; step < 2; step++) {{
    if (rank == atoi(argv[1])) usleep(50000);
    if (rank == 0) MPI_Ibsend(values, 1000, MPI_INT, 1, 0, MPI_COMM_WORLD, &request), MPI_Wait(&request, 0);
    if (rank == 1) MPI_Recv(values, 1000, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    {between}
  }}
  MPI_Buffer_detach(&detached, &size);
  if (rank == 1) puts("done");"""
RELAY = """
    if (rank != 1) MPI_Recv(NULL, 0, MPI_INT, rank == 0 ? 2 : 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank != 0) MPI_Send(NULL, 0, MPI_INT, rank == 1 ? 2 : 0, 0, MPI_COMM_WORLD);"""
FILE = """
    if (rank == 1) fclose(fopen("received", "w"));
    while (rank == 0 && step == 0 && access("received", F_OK) != 0) usleep(1000);"""
CASES = {
    "nothing": ("", ["bsend.no-room"]),
    "a broadcast from the sender": ("MPI_Bcast(NULL, 0, MPI_INT, 0, MPI_COMM_WORLD);", ["bsend.no-room"]),
    "a barrier": ("MPI_Barrier(MPI_COMM_WORLD);", []),
    "an answer through a third rank": (RELAY, []),
    "a flush": ("MPI_Buffer_flush();", []),
    "a file": (FILE, []),
}


@pytest.mark.parametrize("between, ids", CASES.values(), ids=CASES)
def test_what_frees_the_room(workspace, between, ids):
    program = workspace.build_body(PROGRAM.format(between=between))
    for late_rank in (0, 1):
        result = workspace.run("-n", 3, program, late_rank)
        assert (result.ids, result.stdout) == (ids, "done\n"), result.stderr
        assert ("attached-buffer" in result.unchecked) == (between == FILE)


def test_a_small_message_takes_no_room_if_it_may_be_eager(workspace):
    workspace.run("-n", 3, "--buffering", "eager", workspace.build_body(PROGRAM.format(between="")), 1).assert_clean()


def test_a_cancelled_message_takes_no_room(workspace):
    workspace.run(workspace.build_body("""
  static char space[MPI_BSEND_OVERHEAD];
  MPI_Request request;
  MPI_Buffer_attach(space, sizeof space);
  for (int step = 0; step < 2; step++) {
    MPI_Ibsend(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }""")).assert_clean()
