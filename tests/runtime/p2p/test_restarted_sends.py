"""A send that is started again while its last message is still unmatched."""

import pytest

# The receiver posts nothing before the barrier, so each wait before it ends by buffering.
PROGRAM = """
  static int values[COUNT];
  MPI_Request request;
  MPI_Status status;
  int is_cancelled;
  if (rank == 0) {
    MPI_Send_init(values, COUNT, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    for (int round = 0; round < 5; round++) {
      values[0] = values[COUNT - 1] = round;
      MPI_Start(&request);
      if (round == 2) MPI_Cancel(&request);
      MPI_Wait(&request, &status);
      MPI_Test_cancelled(&status, &is_cancelled);
      if (is_cancelled != (round == 2)) return 1;
    }
    MPI_Request_free(&request);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  for (int round = 0; rank == 1 && round < ROUNDS_RECEIVED; round += round == 1 ? 2 : 1) {
    MPI_Recv(values, COUNT, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (values[0] != round || values[COUNT - 1] != round) return 2;
  }"""


def run(workspace, count, rounds_received):
    program = workspace.build_body(PROGRAM, f"-DCOUNT={count}", f"-DROUNDS_RECEIVED={rounds_received}")
    return workspace.run("-n", 2, "--buffering", "eager", program)


@pytest.mark.parametrize("count", [1, 10000])
def test_each_message_keeps_its_data_and_only_the_cancelled_one_is_dropped(workspace, count):
    run(workspace, count, 5).assert_clean()


@pytest.mark.parametrize("count", [1, 10000])
def test_a_lost_message_is_blamed_on_the_call_that_made_the_request(workspace, count):
    result = run(workspace, count, 4)
    assert result.ids == ["message.lost"], result.stderr
    assert result.findings[0]["locations"][0]["call"].startswith("MPI_Send_init("), result.stderr
